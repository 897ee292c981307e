"""The points marked on a frontal photograph, and the curve through a breast's contour.

Coordinates are (x, y) in pixels of the upright photograph, with y down. `right` is the patient's right,
which appears on the image's left.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Point = tuple[float, float]
Side = Literal["right", "left"]

CONTOUR_POINTS = 17  # control points of a contour, as in BCCT.core
MARK_CM = 25.0  # usual distance of the skin mark below the sternal notch
SAMPLES_PER_SEGMENT = 16  # keeps lengths within 0.01 cm and areas within 0.1 cm² of the exact curve's


@dataclass(frozen=True)
class Breast:
    """One breast: its contour from the lateral end to the medial end, and its nipple if it has one."""

    contour: tuple[Point, ...]
    nipple: Point | None = None


@dataclass(frozen=True)
class Ruler:
    """Two points that are `cm` apart on the patient."""

    start: Point
    end: Point
    cm: float


@dataclass(frozen=True)
class Landmarks:
    """Everything that the asymmetry measures are taken from.

    The scale comes from `ruler` if there is one, else from `mark`, which lies `mark_cm` below the notch.
    With neither, it is estimated.
    """

    notch: Point
    right: Breast
    left: Breast
    mark: Point | None = None
    mark_cm: float = MARK_CM
    ruler: Ruler | None = None

    def breast(self, side: Side) -> Breast:
        """Return the breast on the patient's `side`."""
        return self.right if side == "right" else self.left

    def mapped(self, transform: Callable[[NDArray[np.float64]], ArrayLike]) -> Self:
        """Return these landmarks moved by `transform`, which maps an (n, 2) array to another."""

        def many(points: tuple[Point, ...]) -> tuple[Point, ...]:
            return as_points(transform(np.array(points, dtype=float)))

        def one(point: Point) -> Point:
            return many((point,))[0]

        def moved(breast: Breast) -> Breast:
            return Breast(many(breast.contour), breast.nipple and one(breast.nipple))

        return replace(
            self,
            notch=one(self.notch),
            right=moved(self.right),
            left=moved(self.left),
            mark=self.mark and one(self.mark),
            ruler=self.ruler and Ruler(one(self.ruler.start), one(self.ruler.end), self.ruler.cm),
        )

    def rotated(self, degrees: float, centre: Point) -> Self:
        """Return these landmarks turned clockwise, as seen on screen, about `centre`."""
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        return self.mapped(lambda points: (points - centre) @ np.array([[cos, sin], [-sin, cos]]) + centre)


def as_points(array: ArrayLike) -> tuple[Point, ...]:
    """Return an (n, 2) array as plain tuples of floats."""
    return tuple((x, y) for x, y in np.asarray(array, dtype=float).tolist())


def contour_curve(points: ArrayLike, samples_per_segment: int = SAMPLES_PER_SEGMENT) -> NDArray[np.float64]:
    """Sample the natural cubic spline, with a uniform parameter, through a contour's points.

    Parameters
    ----------
    points : array of shape (..., n, 2)
        One contour or a stack of them, n ≥ 2.
    samples_per_segment : int
        Steps between neighbouring points.

    Returns
    -------
    ndarray of shape (..., (n - 1) * samples_per_segment + 1, 2)
    """
    points = np.asarray(points, dtype=float)
    return _spline_basis(points.shape[-2], samples_per_segment) @ points


def resample_contour(path: ArrayLike, count: int = CONTOUR_POINTS) -> tuple[Point, ...]:
    """Return `count` points equally spaced along the polyline `path`, an (n, 2) array, with its two ends."""
    path = np.asarray(path, dtype=float)
    along = np.concatenate([[0], np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()])
    stops = np.linspace(0, along[-1], count)
    return as_points(np.column_stack([np.interp(stops, along, axis) for axis in path.T]))


@cache
def _spline_basis(count: int, samples_per_segment: int) -> NDArray[np.float64]:
    # A spline is linear in its points, so one matrix samples every contour of a table at once.
    from scipy.interpolate import CubicSpline

    spline = CubicSpline(np.arange(count), np.eye(count), bc_type="natural")
    return spline(np.linspace(0, count - 1, (count - 1) * samples_per_segment + 1))
