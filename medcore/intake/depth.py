"""Samples of more than 8 bits, brought down to 8."""

import numpy as np
from numpy.typing import NDArray

_SENSOR_DEPTHS = (8, 10, 12, 14, 16)  # bits that cameras put in a 16-bit file


def to_8_bits(samples: np.ndarray, bits: int = 16) -> NDArray[np.uint8]:
    """Scale by the depth in use: the high byte of a 16-bit file leaves 12-bit data nearly black."""
    if bits == 16:
        brightest = int(samples.max())
        bits = next(depth for depth in _SENSOR_DEPTHS if brightest < 2**depth)
    scaled = np.empty(samples.shape, np.uint8)
    return np.right_shift(samples, max(bits - 8, 0), out=scaled, casting="unsafe")
