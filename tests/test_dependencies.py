"""What the wheel imports is what it declares, and what is declared is pinned."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
OURS = SETTINGS["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


def imports_in(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_the_declared_libraries_are_the_imported_ones():
    files = [file for package in OURS for file in (ROOT / package).rglob("*.py")]
    modules = {name.partition(".")[0] for file in files for name in imports_in(file)}
    providers = packages_distributions()
    used = names(providers[module][0] for module in modules - {*sys.stdlib_module_names, *OURS})
    assert used == names(SETTINGS["project"]["dependencies"])


def test_every_declared_library_is_pinned():
    extras = SETTINGS["project"]["optional-dependencies"].values()
    declared = names(SETTINGS["project"]["dependencies"]).union(*map(names, extras))
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    assert declared <= names(line for line in lines if "==" in line and not line.startswith("#"))
