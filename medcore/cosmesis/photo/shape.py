"""The shape prior: a Gaussian over the notch, the nipples and both contours.

A shape is an array of 37 points. Lengths here are nominal millimetres: those of a patient whose breasts
span `WIDTH_MM` together. The photograph's true scale is never needed.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from medcore.cosmesis.landmarks import CONTOUR_POINTS, Breast, Landmarks, as_points
from medcore.cosmesis.photo.pixels import Floats

NOTCH = 0
NIPPLES = np.array([1, 2])  # right, left
CONTOURS = 3 + np.arange(2 * CONTOUR_POINTS).reshape(2, CONTOUR_POINTS)  # right, left
POINTS = 3 + CONTOURS.size
WIDTH_MM = 335.0  # about the median of BCCT.core's annotated patients
# Under the breast the fold is always seen; toward the armpit and up the sternum it fades.
VISIBILITY = np.array([0, 0.3, 0.4, 0.5, 0.7, 1, 1, 1, 1, 1, 1, 1, 1, 0.7, 0.4, 0.2, 0])
IMPLAUSIBLE = 12.0  # squared Mahalanobis distance that one point passes once in 400 times
PRIOR_FILE = Path(__file__).parent / "weights" / "shape_prior.npz"

# Standard deviations of the pose, which the prior leaves nearly free.
SHIFT_MM = 100.0
ZOOM = 0.15
TILT_RADIANS = 0.07


@dataclass(frozen=True)
class Belief:
    """A Gaussian over points: their mean, (n, 2), and the covariance of x0, y0, x1, y1…"""

    points: Floats
    covariance: Floats

    def given(self, rows: Floats, values: Floats, sd: ArrayLike) -> Self:
        """Update on the measurements `rows @ points.ravel() = values`, with errors of `sd`."""
        cross = rows @ self.covariance
        gain = np.linalg.solve(cross @ rows.T + np.eye(len(rows)) * np.square(sd), cross).T
        shift = gain @ (values - rows @ self.points.ravel())
        return type(self)(self.points + shift.reshape(-1, 2), self.covariance - gain @ cross)

    def given_points(self, indices: ArrayLike, positions: ArrayLike, sd: ArrayLike) -> Self:
        """Update on having seen the points `indices` at `positions`."""
        rows = np.eye(self.points.size).reshape(len(self.points), 2, -1)[np.asarray(indices)]
        return self.given(rows.reshape(-1, self.points.size), np.ravel(positions), sd)

    def loosened(self, index: int, sd: ArrayLike) -> Self:
        """Return this belief with one point less certain by `sd`, in x and in y."""
        extra = np.zeros_like(self.points)
        extra[index] = np.square(sd)
        return type(self)(self.points, self.covariance + np.diag(extra.ravel()))

    def surprise(self, index: int, positions: Floats, slack: ArrayLike) -> Floats:
        """Return the squared Mahalanobis distance of `positions`, (..., 2), from one point, ± `slack`."""
        block = self.covariance[2 * index : 2 * index + 2, 2 * index : 2 * index + 2] + np.square(
            slack
        ) * np.eye(2)
        offset = positions - self.points[index]
        return (offset @ np.linalg.inv(block) * offset).sum(axis=-1)


def as_landmarks(shape: Floats) -> Landmarks:
    """Name the points of a shape, (37, 2)."""
    points = as_points(shape)
    right, left = (Breast(as_points(shape[CONTOURS[side]]), points[NIPPLES[side]]) for side in range(2))
    return Landmarks(points[NOTCH], right, left)


def px_per_mm(contours: Floats) -> float:
    """Return the nominal scale of a pair of contours, (2, n, 2)."""
    return float(np.ptp(contours[..., 0])) / WIDTH_MM


def templates() -> Floats:
    """Return typical right contours, (k, 17, 2), in millimetres from the top of the cleavage."""
    return _fitted()["templates"]


def prior(contours: Floats) -> Belief:
    """Return the prior in pixels, placed and sized like the two `contours`, (2, 17, 2)."""
    mean = _fitted()["mean"].reshape(-1, 2)
    poses = [np.tile([SHIFT_MM, 0], POINTS), np.tile([0, SHIFT_MM], POINTS)]
    poses += [ZOOM * mean.ravel(), TILT_RADIANS * (mean[:, ::-1] * (-1, 1)).ravel()]
    covariance = _fitted()["covariance"] + np.transpose(poses) @ poses
    dents = bending(sd=3, reach=1.5) + bending(sd=4, reach=3)  # surgery leaves more kinds than the data show
    for contour in CONTOURS:
        span = slice(2 * contour[0], 2 * contour[-1] + 2)
        covariance[span, span] += dents
    scale = px_per_mm(contours)
    return Belief(mean * scale + contours.mean(axis=(0, 1)), covariance * scale**2)


def bending(sd: float, reach: float) -> Floats:
    """Return the covariance of one contour's points that move by `sd`, together over `reach` neighbours."""
    index = np.arange(CONTOUR_POINTS)
    return np.kron(sd**2 * np.exp(-0.5 * ((index[:, None] - index) / reach) ** 2), np.eye(2))


@cache
def _fitted() -> dict[str, Floats]:
    with np.load(PRIOR_FILE) as arrays:
        return dict(arrays)
