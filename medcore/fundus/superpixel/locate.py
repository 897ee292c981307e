"""The paper's disc localiser: bright regions, ranked by their correlation with a disc-shaped mask."""

import cv2
import numpy as np
from numpy.typing import NDArray

_SIDE = 256  # pixels, on the longer side
_FIELD_LEVEL = 0.2  # of the bright red level; anything darker is outside the camera's field
_BRIGHT_SHARE = 8  # per cent of the field that passes the threshold
_FIELD_DIAMETERS = (26, 32, 39, 47)  # pixels at `_SIDE`: discs in fields of about 50° to 30°
_CROP_DIAMETERS = (90, 115, 145)  # the same for a crop round the disc


def locate_disc(pixels: NDArray[np.uint8]) -> tuple[float, float, float]:
    """Return the disc's rough centre x, y and diameter, in pixels of an RGB photograph.

    The paper's steps are: reduce, smooth, threshold, open and close, label, and correlate with a mask.
    Flare and atrophy are bright too, so here the background's slope is removed before the threshold,
    and the correlation is weighted by the upright vessels that cross a real disc.
    """
    shrink = _SIDE / max(pixels.shape[:2])
    size = [max(round(side * shrink), 1) for side in pixels.shape[1::-1]]
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    field = small[..., 0] >= _FIELD_LEVEL * np.percentile(small[..., 0], 90)
    corners_lit = field[[0, 0, -1, -1], [0, -1, 0, -1]].sum()
    diameters = _CROP_DIAMETERS if corners_lit >= 2 else _FIELD_DIAMETERS
    inner = cv2.erode(field.astype(np.float32), _round(7))

    grey = cv2.morphologyEx(small[..., :2].mean(axis=2), cv2.MORPH_CLOSE, _round(7))
    brightness = cv2.blur((grey - _local_mean(grey, inner, 2 * diameters[-1])) * inner, (3, 3))
    bright = (brightness >= np.percentile(brightness[field], 100 - _BRIGHT_SHARE)).astype(np.uint8)
    bright = cv2.morphologyEx(cv2.morphologyEx(bright, cv2.MORPH_OPEN, _round(3)), cv2.MORPH_CLOSE, _round(9))

    correlations = np.array([_correlation(brightness, diameter) for diameter in diameters])
    vessels = cv2.morphologyEx(small[..., 1], cv2.MORPH_BLACKHAT, np.ones((1, 9), np.uint8)) * inner
    merit = correlations.max(axis=0) * cv2.GaussianBlur(vessels, (0, 0), diameters[0] / 2)
    row, column = np.unravel_index(np.argmax(merit * cv2.dilate(bright, _round(9))), merit.shape)

    # The vessels choose the region; the correlation alone places the disc within it.
    near = cv2.circle(np.zeros_like(bright), (int(column), int(row)), diameters[0] // 2, 1, cv2.FILLED)
    best, row, column = np.unravel_index(np.argmax(correlations * near), correlations.shape)
    return float(column + 0.5) / shrink, float(row + 0.5) / shrink, diameters[best] / shrink


def _round(diameter: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (diameter, diameter))


def _local_mean(values: np.ndarray, weights: np.ndarray, side: int) -> np.ndarray:
    return cv2.blur(values * weights, (side, side)) / (cv2.blur(weights, (side, side)) + 1e-6)


def _correlation(brightness: np.ndarray, diameter: int) -> np.ndarray:
    """Return the correlation coefficient with a disc of `diameter` centred on each pixel."""
    reach = round(0.8 * diameter)
    mask = np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]) <= diameter / 2
    padded = np.pad(brightness, reach)
    return cv2.matchTemplate(padded, mask.astype(np.float32), cv2.TM_CCOEFF_NORMED)
