"""The one way that figures are rounded, so that the terminal, the page and the reports agree."""

import math

# Far above the error of a computed mean, and far below any digit that is shown.
_SLACK = 5e-10


def round_half_up(value: float, decimals: int) -> float:
    """As on paper: 69.5 is 70, also where the computer's sum came to 69.49999999999999."""
    return round(float(value) + math.copysign(_SLACK, value), decimals)
