"""What printers, scanners and phones do to a page. Severity 1 is the bad end of ordinary."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from simulation.paper import Paper
from simulation.pixels import blurred, displaced, in_colour, in_grey, lit, noisy, resized

Effect = Callable[[Paper, float, Generator], None]


def shrunk(paper: Paper, severity: float, rng: Generator) -> None:
    """Printed to fit the page, perhaps twice over."""
    _move(paper, 0, rng.uniform(0.85, 0.94) ** severity, rng.uniform(-3, 3, 2), 255)


def a4_on_letter(paper: Paper, severity: float, rng: Generator) -> None:
    """The A4 drawing shrinks to Letter's height, between wider margins."""
    page = resized(paper.pixels, 279.4 / 297, 279.4 / 297)
    margin = round(8.5 * paper.dpi - page.shape[1]) // 2
    paper.pixels = np.asarray(
        cv2.copyMakeBorder(page, 0, 0, margin, margin, cv2.BORDER_CONSTANT, value=(255,) * 3)
    )


def feeder_slip(paper: Paper, severity: float, rng: Generator) -> None:
    """The rollers lose or gain a millimetre or two over a short stretch, and the sheet wanders."""
    along = np.linspace(0, 1, 200)
    slip = np.tanh((along - rng.uniform(0.2, 0.8)) / rng.uniform(0.03, 0.08)) * rng.choice([-1, 1])
    wander = np.sin(2 * np.pi * (along * rng.uniform(0.5, 1.5) + rng.random()))
    shifts = np.stack([0.5 * wander, rng.uniform(0.5, 1) * slip], axis=-1)[:, None]
    paper.pixels = displaced(paper.pixels, shifts * severity * paper.pixels_per_mm, 255)


def skew(paper: Paper, severity: float, rng: Generator) -> None:
    """The scanner widens its picture to hold the whole sheet, against a light or dark lid."""
    degrees = rng.uniform(2, 6) * severity * rng.choice([-1, 1])
    lid = int(rng.choice([30, 235]))
    margin = round(len(paper.pixels) * abs(np.sin(np.radians(degrees))) / 2)
    paper.pixels = np.asarray(
        cv2.copyMakeBorder(paper.pixels, *(margin,) * 4, cv2.BORDER_CONSTANT, value=(lid,) * 3)
    )
    _move(paper, degrees, 1, np.zeros(2), lid)


def office_scanner(paper: Paper, severity: float, rng: Generator) -> None:
    """Nothing wrong: a little askew and soft, with off-white paper and some noise."""
    _move(paper, rng.uniform(-0.7, 0.7), rng.uniform(0.995, 1.005), rng.uniform(-2, 2, 2), 245)
    black, white = rng.uniform(10, 35), rng.uniform(238, 258)
    soft = blurred(paper.pixels, 0.6)
    paper.pixels = noisy(
        np.asarray(cv2.convertScaleAbs(soft, alpha=(white - black) / 255, beta=black)),
        2 * severity,
        rng,
    )


def streaks(paper: Paper, severity: float, rng: Generator) -> None:
    """Dust on the glass draws lines down the whole page, dark or light."""
    for _ in range(round(3 * severity)):
        width = max(1, round(rng.uniform(0.1, 0.35) * severity * paper.pixels_per_mm))
        left = rng.integers(paper.pixels.shape[1] - width)
        band, strength = paper.pixels[:, left : left + width], rng.uniform(0.35, 0.85)
        band[:] = band * (1 - strength) + strength * rng.choice([0, 0, 255])


def curl(paper: Paper, severity: float, rng: Generator) -> None:
    """The sheet bows, and one corner lifts."""
    down, across = np.mgrid[0:1:60j, 0:1:60j]
    bow = np.sin(np.pi * across) * (down - rng.uniform(0.2, 0.8)) * rng.uniform(-5, 5)
    lift = np.rot90((down * across) ** 3, int(rng.integers(4))) * rng.uniform(1.5, 3.5)
    shifts = np.stack([lift, bow + lift], axis=-1) * severity * paper.pixels_per_mm
    paper.pixels = displaced(paper.pixels, shifts, 200)


def phone_photo(paper: Paper, severity: float, rng: Generator) -> None:
    """Taken at a slant on a desk, in warm and uneven light. At 300 dpi it has 12 megapixels."""
    rows, columns = paper.pixels.shape[:2]
    frame = np.array([10.08, 13.44]) * paper.dpi
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    slant = np.clip(rng.normal(0, 0.022 * severity, (4, 2)), -0.2, 0.2)
    seen = (corners - 0.5) * np.array([columns / rows * 4 / 3, 1]) + slant
    seen *= rng.uniform(0.42, 0.48) / np.abs(seen).max()
    view = cv2.getPerspectiveTransform(
        (corners * (columns, rows)).astype(np.float32), ((seen + 0.5) * frame).astype(np.float32)
    )
    desk = (int(rng.integers(40, 190)),) * 3
    photo = cv2.warpPerspective(paper.pixels, view, frame.astype(int).tolist(), borderValue=desk)
    light = cv2.resize(rng.uniform(0.68, 0.92, (3, 3)), (60, 80), interpolation=cv2.INTER_CUBIC)
    soft = blurred(np.asarray(photo), rng.uniform(0.06, 0.13) * severity * paper.pixels_per_mm)
    exposed = noisy(lit(np.asarray(cv2.convertScaleAbs(soft, alpha=0.9, beta=25)), light), 3, rng)
    paper.pixels = np.asarray(cv2.transform(in_colour(exposed), np.diag([1.04, 1.0, 0.9])))
    paper.stated_dpi = (72, 72)


def shadow(paper: Paper, severity: float, rng: Generator) -> None:
    """The phone and the arm that holds it shade part of the page."""
    shade = np.zeros((400, 300), np.float32)
    centre = int(rng.integers(50, 250)), int(rng.integers(200, 400))
    cv2.ellipse(shade, (centre, (110, 380), rng.uniform(-50, 50)), 1, -1)
    edge = cv2.GaussianBlur(shade, (0, 0), rng.uniform(2, 8))
    paper.pixels = lit(paper.pixels, 1 - edge * (1 - 0.55**severity))


def glare(paper: Paper, severity: float, rng: Generator) -> None:
    """A lamp's reflection veils part of the page, ink and print alike."""
    down, across = np.mgrid[0:1:60j, 0:1:60j] - rng.uniform(0.25, 0.75, (2, 1, 1))
    spot = np.exp(-(down**2 + across**2) / 0.04)
    paper.pixels = ~lit(~paper.pixels, 1 - spot * (1 - 0.45**severity))


def out_of_focus(paper: Paper, severity: float, rng: Generator) -> None:
    paper.pixels = blurred(paper.pixels, 0.2 * severity * paper.pixels_per_mm)


def noise(paper: Paper, severity: float, rng: Generator) -> None:
    paper.pixels = noisy(paper.pixels, 12 * severity, rng)


def washed_out(paper: Paper, severity: float, rng: Generator) -> None:
    """The scanner's brightness is set too high."""
    curve = 255 - (250 - np.arange(256)) * 0.6**severity
    paper.pixels = np.asarray(cv2.LUT(paper.pixels, np.clip(curve, 0, 255).astype(np.uint8)))


def quarter_turn(paper: Paper, severity: float, rng: Generator) -> None:
    paper.pixels = np.ascontiguousarray(np.rot90(paper.pixels, int(rng.integers(1, 4))))


def mirrored(paper: Paper, severity: float, rng: Generator) -> None:
    paper.pixels = np.ascontiguousarray(paper.pixels[:, ::-1])


def resolution(dpi: float) -> Effect:
    """Scanning at `dpi` divided by the severity."""

    def resample(paper: Paper, severity: float, rng: Generator) -> None:
        scale = dpi / severity / paper.dpi
        paper.pixels = resized(paper.pixels, scale, scale)
        paper.dpi *= scale
        paper.stated_dpi = (paper.dpi, paper.dpi)

    return resample


def one_bit(paper: Paper, severity: float, rng: Generator) -> None:
    threshold = 190 - rng.uniform(20, 50) * severity
    paper.pixels = np.asarray(cv2.threshold(in_grey(paper.pixels), threshold, 255, 0)[1])
    paper.one_bit = True


def dithered(paper: Paper, severity: float, rng: Generator) -> None:
    paper.pixels = np.array(Image.fromarray(in_grey(paper.pixels)).convert("1").convert("L"))
    paper.one_bit = True


def fax(paper: Paper, severity: float, rng: Generator) -> None:
    paper.pixels = resized(paper.pixels, 1728 / paper.pixels.shape[1], 98 / paper.dpi)
    paper.stated_dpi = (204, 98)
    one_bit(paper, severity, rng)


def missing_dpi(paper: Paper, severity: float, rng: Generator) -> None:
    paper.stated_dpi = None


def false_dpi(paper: Paper, severity: float, rng: Generator) -> None:
    paper.stated_dpi = (float(rng.choice([72, 96, 1200])),) * 2


def heavy_compression(paper: Paper, severity: float, rng: Generator) -> None:
    quality = [cv2.IMWRITE_JPEG_QUALITY, max(1, round(20 / severity**2))]
    encoded = cv2.imencode(".jpg", paper.pixels, quality)[1]
    paper.pixels = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED))


def _move(paper: Paper, degrees: float, scale: float, shift_mm: np.ndarray, behind: int) -> None:
    rows, columns = paper.pixels.shape[:2]
    matrix = np.asarray(cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, scale), float)
    matrix[:, 2] += shift_mm * paper.pixels_per_mm
    moved = cv2.warpAffine(paper.pixels, matrix, (columns, rows), borderValue=(behind,) * 3)
    paper.pixels = np.asarray(moved)
