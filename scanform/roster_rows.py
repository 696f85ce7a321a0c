"""What a roster says. IDs and names are spelled as the office wrote them."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

Role = Literal["student", "rater"]
ROLES: tuple[Role, ...] = ("student", "rater")


@dataclass(frozen=True)
class Person:
    id: str
    role: Role
    name: str = ""
    type: str = ""
    site: str = ""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


@dataclass(frozen=True)
class RotationPlan:
    """Whatever is left empty stays as it was. `number` is what raters bubble for it."""

    name: str
    clerkship: str = ""
    start: date | None = None
    end: date | None = None
    number: str = ""


@dataclass(frozen=True)
class Enrolment:
    student: str
    rotation: str


@dataclass(frozen=True)
class ExpectedSheet:
    student: str
    rater: str
    rotation: str


@dataclass(frozen=True)
class Roster:
    people: tuple[Person, ...] = ()
    rotations: tuple[RotationPlan, ...] = ()
    enrolment: tuple[Enrolment, ...] = ()
    expected: tuple[ExpectedSheet, ...] = ()
