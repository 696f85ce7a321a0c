"""Whether a printed name was struck out or written over."""

import cv2
import numpy as np

from templates.layout import Grey


def is_written_over(strip: Grey, printed: Grey) -> bool:
    """Compares a name strip from a scan with that name as it was printed, at the same scale."""
    printed = cv2.resize(printed, strip.shape[::-1])
    paper = cv2.morphologyEx(strip, cv2.MORPH_CLOSE, np.ones((21, 21), np.uint8))
    dark = (strip < 0.7 * paper) & (cv2.erode(printed, np.ones((5, 5), np.uint8)) > 200)
    return bool(dark[:-4].sum() > 2 * len(strip))
