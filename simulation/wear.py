"""What happens to paper before it is scanned. Severity 1 is the bad end of ordinary."""

import cv2
import numpy as np
from numpy.random import Generator

from simulation import pens
from simulation.paper import Paper
from simulation.pixels import blurred, noisy


def unprinted(paper: Paper, severity: float, rng: Generator) -> None:
    """Plain paper, such as the back of a form that was printed on one side."""
    paper.pixels[:] = 255


def drop_out(paper: Paper, severity: float, rng: Generator) -> None:
    """The bubbles' own print is lost, as coloured print is to a scanner set to drop it."""
    for field in paper.side.fields:
        size = complex(*field.bubble_size) * paper.mm_per_unit + (0.6 + 0.6j)
        for bubble in field.bubbles:
            corner = (paper.mm(bubble.x, bubble.y) - size / 2) * paper.pixels_per_mm
            end = corner + size * paper.pixels_per_mm
            part = paper.pixels[
                int(corner.imag) : int(end.imag) + 1, int(corner.real) : int(end.real) + 1
            ]
            part[:] = 255 - (255 - part) * max(0.0, 1 - severity)


def clipped(paper: Paper, severity: float, rng: Generator) -> None:
    """A printer's dead margin, or a short scan, takes one edge."""
    depth = round(rng.uniform(12, 17) * severity * paper.pixels_per_mm)
    lost = np.zeros(paper.pixels.shape[:2], np.uint8)
    np.rot90(lost, int(rng.integers(4)))[:depth] = 1
    paper.cover(lost, 255)


def show_through(paper: Paper, severity: float, rng: Generator) -> None:
    """Felt-pen writing and a few blots on the other side."""
    height, width = np.array(paper.pixels.shape[:2]) / paper.pixels_per_mm
    behind = Paper(np.full(paper.pixels.shape[:2], 255, np.uint8), paper.dpi, paper.side)
    for y in np.arange(40, height - 20, 11):
        pens.draw(behind, [pens.cursive(rng, complex(15, y), width - 35, 6)], pens.FELT, rng)
    for x, y in rng.uniform((15, 15), (width - 15, height - 15), (30, 2)):
        pens.draw(behind, [complex(x, y) + 2 * s for s in pens.filled(rng)], pens.FELT, rng)
    ink = 1 - blurred(behind.pixels, 0.3 * paper.pixels_per_mm)[:, ::-1] / np.float32(255)
    paper.stain(0, 0, ink * min(1.0, 0.15 * severity), (0, 0, 0))


def folded_corner(paper: Paper, severity: float, rng: Generator) -> None:
    """The flap shows the paper's back, and the scanner's lid shows where the corner was."""
    across, down = rng.uniform(16, 28, 2) * severity
    tip = 2 * across * down * complex(down, across) / (across**2 + down**2)
    corner = int(rng.integers(4))
    _cover_at_corner(paper, corner, [across, tip, 1j * down], 238)
    _cover_at_corner(paper, corner, [0, across, 1j * down], int(rng.choice([25, 205])))


def torn_corner(paper: Paper, severity: float, rng: Generator) -> None:
    across, down = rng.uniform(20, 38, 2) * severity
    tear = np.linspace(across, 1j * down, 30) + rng.normal(0, 0.7, 30) * (1 + 1j)
    _cover_at_corner(paper, int(rng.integers(4)), [0, *tear], int(rng.choice([25, 250])))


def punched_holes(paper: Paper, severity: float, rng: Generator) -> None:
    holes = np.zeros(paper.pixels.shape[:2], np.uint8)
    x = rng.uniform(9, 13) * severity * paper.pixels_per_mm
    for offset in (-108, 0, 108) if rng.random() < 0.5 else (-40, 40):
        y = len(holes) / 2 + offset * paper.pixels_per_mm
        cv2.circle(holes, (round(x), round(y)), round(3.3 * paper.pixels_per_mm), 1, -1)
    paper.cover(holes, 20)


def sticky_note(paper: Paper, severity: float, rng: Generator) -> None:
    """It hides some rows, and is nearly as light as the paper."""
    note = np.zeros(paper.pixels.shape[:2], np.uint8)
    size = np.array([38, 25]) * severity * paper.pixels_per_mm
    top, left = rng.uniform(0.3, 0.8, 2) * note.shape
    note[int(top) : int(top + size[1]), int(left) : int(left + size[0])] = 1
    paper.cover(note, int(rng.integers(225, 256)))


def photocopy(paper: Paper, severity: float, rng: Generator) -> None:
    """Each generation spreads the print, hardens its greys and adds specks of toner."""
    levels = np.arange(256)
    for _ in range(max(1, round(2 * severity))):
        curve = 20 + 238 / (1 + np.exp((rng.uniform(150, 175) - levels) / 22))
        soft = noisy(blurred(paper.pixels, 0.09 * paper.pixels_per_mm), 7, rng)
        paper.pixels = np.asarray(cv2.LUT(soft, np.clip(curve, 0, 255).astype(np.uint8)))
        for y, x in rng.integers(0, paper.pixels.shape[:2], (150, 2)):
            radius = round(rng.uniform(0.05, 0.2) * paper.pixels_per_mm)
            cv2.circle(paper.pixels, (int(x), int(y)), radius, (50, 50, 50), -1)


def _cover_at_corner(paper: Paper, corner: int, outline_mm: list[complex], shade: int) -> None:
    lost = np.zeros(paper.pixels.shape[:2], np.uint8)
    outline = np.array(outline_mm, complex) * paper.pixels_per_mm
    cv2.fillPoly(lost, [np.c_[outline.real, outline.imag].astype(np.int32)], 1)
    paper.cover(lost[:: -1 if corner & 1 else 1, :: -1 if corner & 2 else 1], shade)
