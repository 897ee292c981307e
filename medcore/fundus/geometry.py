"""Outlines of disc and cup, and everything that is measured from them.

Points are (x, y) in pixels of the upright photograph, with y down. Pixel i spans i to i + 1.
Clock hours are as seen in the photograph, with 12 at the top, for either eye.
"""

from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from medcore.errors import InputError

Points = NDArray[np.float64]
Outline = tuple[tuple[float, float], ...]

RAYS = 72  # directions in which the rim is measured, clockwise from 12 o'clock
RAY_HOURS = np.arange(RAYS) * 12 / RAYS
OUTLINE_POINTS = 96
ABSENT_RIM = 0.01  # of the disc diameter; a thinner rim is within an outline's own width
MIN_DISC_AREA = 25.0  # square pixels
RIM_LABEL, CUP_LABEL = 1, 2

_DIRECTIONS = np.column_stack([np.sin(RAY_HOURS * np.pi / 6), -np.cos(RAY_HOURS * np.pi / 6)])
_POLAR = np.abs((RAY_HOURS + 3) % 6 - 3) <= 1 + 1e-9  # 11 to 1 and 5 to 7 o'clock (Foster et al., 2002)
_TRACE_SIDE = 384  # pixels; a smaller score map is enlarged to about this before it is traced


@dataclass(frozen=True)
class Measures:
    """The cup-to-disc ratios and the rim of one eye.

    Attributes
    ----------
    vcdr, hcdr, area_cdr : float
        The cup's vertical extent, horizontal extent and area, over the disc's.
    rim : tuple of float
        Rim width over the disc's diameter along the same line, at each of `RAY_HOURS`.
    """

    vcdr: float
    hcdr: float
    area_cdr: float
    rim: tuple[float, ...]

    @property
    def narrowest_rim(self) -> float:
        """The least rim width, over the disc's diameter."""
        return min(self.rim)

    @property
    def narrowest_hour(self) -> int:
        """The clock hour, 1 to 12, of the narrowest rim; the middle of it where the rim is absent."""
        rim = np.array(self.rim)
        thinnest = np.flatnonzero(rim <= max(rim.min(), ABSENT_RIM))
        directions = _DIRECTIONS[thinnest]
        middle = thinnest[np.argmax(directions @ directions.sum(axis=0))]
        return round(float(RAY_HOURS[middle])) % 12 or 12

    @property
    def polar_rim(self) -> float:
        """The least rim width from 11 to 1 and from 5 to 7 o'clock."""
        return float(np.array(self.rim)[_POLAR].min())

    def rim_around(self, hour: int) -> float:
        """Return the mean rim width within an hour either side of `hour`."""
        return float(np.array(self.rim)[np.abs((RAY_HOURS - hour + 6) % 12 - 6) <= 1 + 1e-9].mean())


def trace(scores: NDArray[np.floating], level: float) -> Points | None:
    """Outline the largest region of `scores` above `level`, to a fraction of a pixel.

    Parameters
    ----------
    scores : (H, W) ndarray of float
        A smooth map, such as logits or probabilities.
    level : float
        The value at the region's edge.

    Returns
    -------
    (OUTLINE_POINTS, 2) ndarray or None
        Evenly spaced points in the map's own coordinates, or None if there is no region.
    """
    zoom = max(round(_TRACE_SIDE / max(scores.shape)), 1)
    fine = cv2.resize(scores.astype(np.float32, copy=False), None, fx=zoom, fy=zoom)
    contours, _ = cv2.findContours((fine > level).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    largest = max(contours, key=cv2.contourArea, default=None)
    if largest is None or cv2.contourArea(largest) < zoom**2:
        return None
    columns, rows = largest[:, 0].T
    # The contour runs through pixels just inside the edge; one Newton step puts it on the level itself.
    last_row, last_column = np.array(fine.shape) - 1
    across = fine[rows, np.minimum(columns + 1, last_column)] - fine[rows, np.maximum(columns - 1, 0)]
    down = fine[np.minimum(rows + 1, last_row), columns] - fine[np.maximum(rows - 1, 0), columns]
    slope = np.column_stack([across, down]) / 2
    steepness = np.maximum(np.hypot(*slope.T), 1e-9)
    step = np.minimum((fine[rows, columns] - level) / steepness, 1) / steepness
    return resample((largest[:, 0] + 0.5 - slope * step[:, None]) / zoom)


def resample(points: ArrayLike, count: int = OUTLINE_POINTS) -> Points:
    """Return `count` points evenly spaced round a closed outline."""
    ring = np.asarray(points, float)
    ring = np.vstack([ring, ring[:1]])
    along = np.concatenate([[0], np.hypot(*np.diff(ring, axis=0).T).cumsum()])
    wanted = np.linspace(0, along[-1], count, endpoint=False)
    return np.column_stack([np.interp(wanted, along, axis) for axis in ring.T])


def as_outline(points: ArrayLike) -> Outline:
    """Return an (n, 2) array as an outline that can be stored, to a hundredth of a pixel."""
    return tuple(map(tuple, np.round(np.asarray(points, float), 2).tolist()))


def nest(disc: ArrayLike, cup: ArrayLike) -> tuple[Outline, Outline]:
    """Return both outlines free of loops, with the cup cut back to the disc.

    An empty `cup`, or one wholly outside the disc, comes back empty.

    Raises
    ------
    InputError
        If `disc` encloses next to nothing.
    """
    disc_shape, cup_shape = _polygon(disc), _polygon(cup)
    if disc_shape.area < MIN_DISC_AREA:
        raise InputError("The disc's outline encloses nothing. Draw it round the whole disc.")
    if not disc_shape.covers(cup_shape):
        cup_shape = _largest(cup_shape.intersection(disc_shape))
    disc_ring, cup_ring = (shapely.get_coordinates(shape.exterior)[:-1] for shape in (disc_shape, cup_shape))
    return as_outline(disc_ring), as_outline(cup_ring)


def measure(disc: ArrayLike, cup: ArrayLike) -> Measures:
    """Measure a disc and the cup inside it, as `nest` returns them."""
    disc_points, cup_points = (np.asarray(points, float).reshape(-1, 2) for points in (disc, cup))
    disc_shape = shapely.Polygon(disc_points)
    centre = shapely.get_coordinates(disc_shape.centroid)
    disc_reach, cup_reach = _reach(disc_points - centre), _reach(cup_points - centre)
    diameter = np.maximum(disc_reach + np.roll(disc_reach, RAYS // 2), 1e-9)
    hcdr, vcdr = np.ptp(cup_points, axis=0) / np.ptp(disc_points, axis=0) if len(cup_points) else (0, 0)
    return Measures(
        vcdr=round(float(vcdr), 4),
        hcdr=round(float(hcdr), 4),
        area_cdr=round(shapely.Polygon(cup_points).area / disc_shape.area, 4),
        rim=tuple(np.round(np.maximum(disc_reach - cup_reach, 0) / diameter, 4).tolist()),
    )


def draw_mask(size: tuple[int, int], disc: ArrayLike, cup: ArrayLike) -> NDArray[np.uint8]:
    """Return a (height, width) mask for `size` (width, height): 0 background, 1 rim, 2 cup."""
    mask = np.zeros(size[::-1], np.uint8)
    for outline, label in ((disc, RIM_LABEL), (cup, CUP_LABEL)):
        # OpenCV also paints the pixels that the outline only touches, so it is first drawn in by as much.
        shape = _largest(_polygon(outline).buffer(-0.45, join_style="mitre"))
        if not shape.is_empty:
            sixteenths = np.round((shapely.get_coordinates(shape.exterior) - 0.5) * 16).astype(np.int32)
            cv2.fillPoly(mask, [sixteenths], label, shift=4)
    return mask


def mask_png(size: tuple[int, int], disc: ArrayLike, cup: ArrayLike) -> bytes:
    """Return `draw_mask`'s mask as an 8-bit greyscale PNG."""
    options = [cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE]
    return cv2.imencode(".png", draw_mask(size, disc, cup), options)[1].tobytes()


def _polygon(points: ArrayLike) -> shapely.Polygon:
    ring = np.asarray(points, float).reshape(-1, 2)
    if len(ring) < 3 or not np.isfinite(ring).all():
        return shapely.Polygon()
    shape = shapely.Polygon(ring)
    return shape if shape.is_valid else _largest(shapely.make_valid(shape, method="structure"))


def _largest(shape: shapely.Geometry) -> shapely.Polygon:
    parts = [part for part in shapely.get_parts(shape) if isinstance(part, shapely.Polygon) and part.area]
    return max(parts, key=lambda part: part.area, default=shapely.Polygon())


def _reach(ring: Points) -> Points:
    """Return the distance from the origin to the farthest crossing of `ring` along each ray, or 0."""
    aside = _DIRECTIONS @ (ring[:, ::-1] * (1, -1)).T
    ahead = _DIRECTIONS @ ring.T
    next_aside, next_ahead = np.roll(aside, -1, axis=1), np.roll(ahead, -1, axis=1)
    crosses = (aside > 0) != (next_aside > 0)
    share = aside / np.where(crosses, aside - next_aside, 1)
    return np.max(ahead + share * (next_ahead - ahead), axis=1, where=crosses, initial=0)
