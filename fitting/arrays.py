"""Names for the arrays that the statistics pass around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]  # levels numbered from zero, none left out
