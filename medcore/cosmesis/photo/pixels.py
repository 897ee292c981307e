"""Small image operations shared by the modules of this package."""

from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from medcore.errors import InputError

Image = NDArray[np.uint8]  # (h, w, 3), upright sRGB
Floats = NDArray[Any]  # float32 or float64; OpenCV's annotations do not keep the type
Mask = NDArray[np.bool_]

MIN_SIDE_PX = 64
BLACK_LEVEL = 12  # added before the logarithm, so that noise in near-black pixels is not taken for contrast
CLIPPED = 252  # an sRGB value from which a channel counts as burnt out
SUBPIXEL_BITS = 4  # OpenCV draws with fixed-point coordinates


def check_image(image: Image) -> None:
    """Refuse anything but an 8-bit RGB array that is large enough to analyse."""
    if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8:
        raise InputError(
            f"Expected an 8-bit RGB photograph, but got {image.dtype} values of shape {image.shape}."
        )
    if min(image.shape[:2]) < MIN_SIDE_PX:
        raise InputError(f"The photograph is under {MIN_SIDE_PX} pixels on one side. Use the original file.")


def check_points(image: Image, points: Floats, name: str, slack: float = 0.25) -> None:
    """Refuse points, (n, 2), that lie off the photograph by more than the share `slack` of its size."""
    size = np.array(image.shape[1::-1])
    if not (np.abs(points / size - 0.5) <= 0.5 + slack).all():
        raise InputError(f"{name} must lie on the photograph. Move the points that are outside it.")


@dataclass(frozen=True)
class View:
    """A resampled window on a photograph, which converts points between the two."""

    pixels: Floats  # (h, w, 3), sRGB from 0 to 255
    origin: Floats  # the photograph's coordinates of this view's pixel (0, 0)
    step: Floats  # the photograph's pixels per pixel of this view, in x and y

    @classmethod
    def of(cls, image: Image, step: float, around: ArrayLike | None = None, margin: float = 0) -> Self:
        """View `image`, or the box `around` some points plus a `margin`, at one pixel for every `step`."""
        low, high = np.zeros(2, int), np.array(image.shape[1::-1])
        if around is not None:
            low = np.clip(np.min(around, axis=0) - margin, 0, high - 2).astype(int)
            high = np.clip(np.max(around, axis=0) + margin, low + 2, high).astype(int)
        # Averaging whole blocks is several times quicker than a fractional reduction, so do that first.
        block = int(np.clip(step // 1.5, 1, (high - low).min()))
        blocks = (high - low) // block
        high = low + blocks * block
        crop = cv2.resize(image[low[1] : high[1], low[0] : high[0]], blocks, interpolation=cv2.INTER_AREA)
        size = np.maximum(np.round((high - low) / step), 2).astype(int)
        method = cv2.INTER_AREA if step > 1 else cv2.INTER_LINEAR
        steps = (high - low) / size
        return cls(
            cv2.resize(crop.astype(np.float32), size, interpolation=method), low + (steps - 1) / 2, steps
        )

    @classmethod
    def nominal(cls, image: Image, contours: Floats, px_per_mm: float, margin_mm: float) -> Self:
        """View the surroundings of `contours`, (k, n, 2), at one pixel a millimetre."""
        return cls.of(image, px_per_mm, contours.reshape(-1, 2), margin_mm * px_per_mm)

    def to_view(self, points: ArrayLike) -> Floats:
        """Convert the photograph's coordinates to this view's."""
        return (np.asarray(points) - self.origin) / self.step

    def to_photo(self, points: ArrayLike) -> Floats:
        """Convert this view's coordinates to the photograph's."""
        return np.asarray(points) * self.step + self.origin


def log_colour(pixels: Floats) -> Floats:
    """Return log lightness, redness and yellowness, (h, w, 3).

    Shading multiplies all three sRGB channels alike. It therefore adds the same amount to log lightness on
    every skin tone, and leaves the other two alone.
    """
    mix = np.array([[0.4, 0.45, 0.15], [1, -1, 0], [0.5, 0.5, -1]], np.float32)
    return cv2.transform(cv2.log(pixels + BLACK_LEVEL), mix)


def to_lab(pixels: Floats) -> Floats:
    """Convert sRGB from 0 to 255, (..., 3), to CIELAB under D65."""
    # OpenCV's own conversion interpolates a table, which is too coarse for small differences on dark skin.
    from skimage.color import rgb2lab

    return rgb2lab(pixels / 255)


def blur(values: NDArray, sigma: float) -> Floats:
    """Smooth an image or a mask with a Gaussian of `sigma` pixels."""
    return cv2.GaussianBlur(np.asarray(values, np.float32), (0, 0), sigma, borderType=cv2.BORDER_REPLICATE)


def gradient(values: Floats) -> tuple[Floats, Floats]:
    """Return the derivatives in x and in y, per pixel."""
    dx, dy = (
        cv2.Scharr(values, -1, *order, scale=1 / 32, borderType=cv2.BORDER_REPLICATE)
        for order in ((1, 0), (0, 1))
    )
    return dx, dy


def saturate(values: Floats, half: float | Floats) -> Floats:
    """Map strengths to 0–1, with `half` at one half, so that one hard edge cannot outvote many soft ones."""
    positive = np.maximum(values, 0)
    return positive / (positive + half)


def sample(values: Floats, points: Floats) -> Floats:
    """Interpolate an image at `points`, (m, n, 2), repeating its border."""
    return cv2.remap(
        values, points.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )


def as_point(point: Floats) -> tuple[float, float]:
    """Return an array of two values as plain floats."""
    return float(point[0]), float(point[1])


def grid(low: Floats, high: Floats, pitch: float) -> Floats:
    """Return the points, (rows, columns, 2), of a square lattice from `low` up to `high`."""
    return np.dstack(np.meshgrid(np.arange(low[0], high[0], pitch), np.arange(low[1], high[1], pitch)))


def peak(score: Floats, points: Floats) -> tuple[Floats, tuple[int, int]]:
    """Return where `score` peaks between the nodes of `points`, and the nearest row and column."""
    row, column = divmod(int(score.argmax()), score.shape[1])
    near = np.s_[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3]
    weights = np.maximum(score[near] - np.median(score[near]), 0) + 1e-9
    return np.average(points[near].reshape(-1, 2), axis=0, weights=weights.ravel()), (row, column)


def in_frame(shape: tuple[int, ...], points: Floats) -> Mask:
    """Say which of `points`, (..., 2), lie on an image of this `shape`."""
    return ((points >= 0) & (points <= np.array(shape[1::-1]) - 1)).all(axis=-1)


def normals(curve: Floats) -> Floats:
    """Return unit normals of `curve`, (..., n, 2): downward where it runs from left to right."""
    tangent = np.gradient(curve, axis=-2)
    return tangent[..., ::-1] * (-1, 1) / np.maximum(np.linalg.norm(tangent, axis=-1, keepdims=True), 1e-9)


def best_path(gain: Floats, turn_cost: float) -> NDArray[np.intp]:
    """Pick each station's offset for the most `gain`, (k, stations, offsets), less its squared steps."""
    count, stations, width = gain.shape
    turn = turn_cost * (np.arange(width)[:, None] - np.arange(width)) ** 2
    totals = [gain[:, 0]]
    for station in range(1, stations):
        totals.append((totals[-1][:, :, None] - turn).max(axis=1) + gain[:, station])
    path = np.zeros((count, stations), np.intp)
    path[:, -1] = totals[-1].argmax(axis=-1)
    for station in range(stations - 2, -1, -1):
        path[:, station] = (totals[station] - turn[path[:, station + 1]]).argmax(axis=-1)
    return path


def fill(shape: tuple[int, ...], outline: ArrayLike) -> Mask:
    """Return the mask of a polygon."""
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), [_fixed(outline)], 1, shift=SUBPIXEL_BITS) > 0


def distance_to(shape: tuple[int, ...], path: ArrayLike) -> Floats:
    """Return each pixel's distance from the polyline `path`."""
    drawn = cv2.polylines(np.ones(shape[:2], np.uint8), [_fixed(path)], False, 0, shift=SUBPIXEL_BITS)
    return cv2.distanceTransform(drawn, cv2.DIST_L2, cv2.DIST_MASK_5)


def _fixed(points: ArrayLike) -> NDArray[np.int32]:
    return np.round(np.asarray(points) * 2**SUBPIXEL_BITS).astype(np.int32)
