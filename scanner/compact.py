"""The small picture of a page that is kept in the store."""

import cv2
import numpy as np

from scanner.arrays import Matrix
from scanner.picture import resized, size_of
from scanner.placement import scaling
from templates.layout import Grey

MOST_BYTES = 200_000
# About 150 dpi: a faint tick or small handwriting still shows.
_LARGEST_SIZE = 1500
_QUALITIES = (45, 30, 20)


def compact_image(grey: Grey) -> tuple[bytes, Matrix]:
    """A JPEG of at most MOST_BYTES, and the map from the page's pixels to its own."""
    factor = min(1.0, _LARGEST_SIZE / size_of(grey))
    while True:
        small = grey if factor == 1 else resized(grey, factor)
        for quality in _QUALITIES:
            _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, quality])
            if jpeg.size <= MOST_BYTES:
                return jpeg.tobytes(), scaling(factor) @ np.eye(3)
        factor *= 0.8
