"""What the networks are shown; training and analysis share it."""

from typing import NamedTuple, Self

import cv2
import numpy as np

INPUT_PX = 160
CROP_DIAMETERS = 1.6  # width of the outliner's crop, in disc diameters
PAPER_LEVEL = 48  # a neutral corner brighter than this is a border, not the camera's black surround
PAPER_TOLERANCE = 12  # grey levels; covers JPEG noise


class Square(NamedTuple):
    """A square of a photograph, by its centre and side in pixels. Pixel i spans i to i + 1."""

    x: float
    y: float
    side: float

    @classmethod
    def around(cls, outline: np.ndarray) -> Self:
        """Return the square with the centre and the mean width and height of an (n, 2) outline."""
        low, high = outline.min(axis=0), outline.max(axis=0)
        x, y = (low + high) / 2
        return cls(float(x), float(y), float((high - low).mean()))

    def scaled(self, factor: float) -> Self:
        """Return the square with the same centre and `factor` times the side."""
        return self._replace(side=self.side * factor)

    def to_photograph(self, points: np.ndarray) -> np.ndarray:
        """Map (n, 2) points from this square's `window` to the photograph."""
        return (points / INPUT_PX - 0.5) * self.side + (self.x, self.y)


def _halve(pixels: np.ndarray) -> np.ndarray:
    height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
    return cv2.resize(pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def window(pixels: np.ndarray, square: Square) -> np.ndarray:
    """Return `square` at INPUT_PX a side, without aliasing, and black beyond the photograph."""
    corner = np.array([square.x, square.y]) - square.side / 2
    start = np.maximum(np.floor(corner) - 2, 0).astype(int)
    stop = np.maximum(np.ceil(corner + square.side) + 2, 0).astype(int)
    part = pixels[start[1] : stop[1], start[0] : stop[0]]
    if not part.size:
        return np.zeros((INPUT_PX, INPUT_PX, 3), np.uint8)
    step, shrunk = square.side / INPUT_PX, np.ones(2)
    while step / shrunk[0] >= 2.2 and min(part.shape[:2]) > 1:
        part, shrunk = _halve(part), shrunk * 2
    if (excess := step / shrunk[0]) > 1.2:
        before = np.array(part.shape[1::-1])
        after = np.ceil(before * 1.12 / excess).astype(int)
        part, shrunk = cv2.resize(part, after.tolist(), interpolation=cv2.INTER_AREA), shrunk * before / after
    to_part = np.column_stack([np.diag(step / shrunk), (corner - start + step / 2) / shrunk - 0.5])
    return cv2.warpAffine(part, to_part, (INPUT_PX, INPUT_PX), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def blacken_border(pixels: np.ndarray) -> np.ndarray:
    """Return `pixels` with a white or grey surround painted black, as cameras leave it."""
    height, width = pixels.shape[:2]
    corners = [(x, y) for x in (0, width - 1) for y in (0, height - 1)]
    paper = [(x, y) for x, y in corners if pixels[y, x].min() > PAPER_LEVEL and np.ptp(pixels[y, x]) < 8]
    if len(paper) < 2:
        return pixels
    pixels, border = pixels.copy(), np.zeros((height + 2, width + 2), np.uint8)
    tolerance, flags = (PAPER_TOLERANCE,) * 3, 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    for corner in paper:
        cv2.floodFill(pixels, border, corner, (0,), tolerance, tolerance, flags)
    # Two pixels more take the blend along the border's inner edge with it.
    inside = 1 - cv2.dilate(border[1:-1, 1:-1], np.ones((5, 5), np.uint8))
    return cv2.bitwise_and(pixels, pixels, mask=inside)


def find_field(pixels: np.ndarray) -> Square:
    """Return the square round the lit field, leaving out black margins and the text in them."""
    height, width = pixels.shape[:2]
    step = max(max(height, width) // 256, 1)
    red = np.ascontiguousarray(pixels[step // 2 :: step, step // 2 :: step, 0])
    if red.size:
        lit = (red > np.clip(0.1 * red.max(), 3, 16)).view(np.uint8)
        x, y, across, down = cv2.boundingRect(
            cv2.morphologyEx(lit, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
        )
        if across:
            return Square((x + across / 2) * step, (y + down / 2) * step, max(across, down) * step)
    return Square(width / 2, height / 2, max(height, width))
