"""From outlined nuclei to the 30 features (section 4 of the paper). Lengths are in the image's pixels."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from skimage.color import rgb2gray
from skimage.draw import polygon as polygon_pixels

from medcore.errors import InputError
from medcore.fna.arrays import Floats
from medcore.fna.features import NAMES, Origin
from medcore.fna.table import csv_file

MIN_NUCLEI = 10
MAX_NUCLEI = 200
MIN_AREA = 30  # square pixels
POINTS = 32  # along a boundary; smoothness and fractal dimension depend on this number
_WORST_OF = 3
_RULER_STEPS = (1, 2, 4)
_CHORDS = 16
_LEAST_DEPTH = 0.01  # of the radius, for a point to count as concave


def resample(outline: ArrayLike, count: int = POINTS) -> Floats:
    """Return `count` (x, y) points evenly spaced along a closed outline, from its first point."""
    along = shapely.line_interpolate_point(
        shapely.LinearRing(outline), np.arange(count) / count, normalized=True
    )
    return shapely.get_coordinates(along)


def check_outline(outline: ArrayLike, size: tuple[int, int]) -> shapely.Polygon:
    """Return the outline's polygon, or refuse one that cannot be measured in an image of `size` (w, h)."""
    shape = shapely.Polygon(outline)
    if not shape.is_valid:
        raise InputError("That outline crosses itself. Move its points so that it does not.")
    if shape.area < MIN_AREA:
        raise InputError(f"That outline covers under {MIN_AREA} pixels. Use a higher magnification.")
    if not shapely.box(0, 0, *size).covers(shape):
        raise InputError("That outline leaves the image. Measure only whole nuclei.")
    return shape


def check_apart(outline: ArrayLike, others: Sequence[ArrayLike]) -> None:
    """Refuse an outline that mostly covers one of the `others`, which would count a nucleus twice."""
    shape = shapely.Polygon(outline)
    for other in map(shapely.Polygon, others):
        if 2 * shape.intersection(other).area > min(shape.area, other.area):
            raise InputError("That nucleus is already outlined. Select its outline to change or remove it.")


def measure_nucleus(image: NDArray[np.uint8], outline: ArrayLike) -> Floats:
    """Return the ten `CHARACTERISTICS` of one nucleus.

    Parameters
    ----------
    image : ndarray of shape (height, width, 3)
    outline : array-like of shape (n, 2)
        (x, y) points, where pixel i spans i to i + 1.

    Notes
    -----
    As in the public table, texture is a standard deviation, compactness is P²/(4πA) - 1, and the fractal
    dimension has 1 taken from it. Concavity is the indentations' area over the nucleus's.
    """
    shape = check_outline(outline, (image.shape[1], image.shape[0]))
    centre, points = shapely.get_coordinates(shape.centroid)[0], resample(outline)
    radii = np.linalg.norm(points - centre, axis=1)
    x, y = np.asarray(outline, float).T - 0.5
    hull = shape.convex_hull
    return np.array(
        [
            radii.mean(),
            255 * rgb2gray(image[polygon_pixels(y, x, image.shape)]).std(),
            shape.length,
            shape.area,
            np.abs(radii - (np.roll(radii, 1) + np.roll(radii, -1)) / 2).sum() / shape.length,
            shape.length**2 / (4 * np.pi * shape.area) - 1,
            max(hull.area / shape.area - 1, 0),
            (hull.exterior.distance(shapely.points(points)) > _LEAST_DEPTH * radii.mean()).mean(),
            _asymmetry(shape, centre),
            _coastline_slope(points),
        ]
    )


def summarise(nuclei: Sequence[Floats]) -> Floats:
    """Return the 30 features: each characteristic's mean, standard error, and mean of the three largest."""
    if len(nuclei) < MIN_NUCLEI:
        raise InputError(f"Outline at least {MIN_NUCLEI} nuclei; there are {len(nuclei)} so far.")
    values = np.sort(nuclei, axis=0)
    error = values.std(axis=0, ddof=1) / np.sqrt(len(values))
    return np.concatenate([values.mean(axis=0), error, values[-_WORST_OF:].mean(axis=0)])


def table_row(nuclei: Sequence[Floats]) -> bytes:
    """Return the nuclei's 30 features as a CSV file, marked with its origin."""
    values = [f"{value:.6g}" for value in summarise(nuclei)]
    return csv_file([["id", "origin", "nuclei", *NAMES], ["", Origin.MICROGRAPH, len(nuclei), *values]])


def _asymmetry(shape: shapely.Polygon, centre: Floats) -> float:
    """Compare chords on each side of the major axis, which is the boundary's first principal axis."""
    boundary = resample(shape.exterior.coords, 8 * POINTS)
    axes = np.linalg.svd(boundary - boundary.mean(axis=0), full_matrices=False)[2]
    upright = shapely.transform(shape, lambda points: (points - centre) @ axes.T)
    start, below, stop, above = upright.bounds
    stations = np.linspace(start, stop, _CHORDS + 2)[1:-1]
    left, right = (
        shapely.length(upright.intersection(shapely.linestrings([[(at, 0), (at, end)] for at in stations])))
        for end in (above, below)
    )
    return float(np.abs(left - right).sum() / (left + right).sum())


def _coastline_slope(points: Floats) -> float:
    steps = np.array(_RULER_STEPS)
    rulers = np.array(
        [np.linalg.norm(points - np.roll(points, step, axis=0), axis=1).mean() for step in steps]
    )
    return float(-np.polyfit(np.log(rulers), np.log(rulers * len(points) / steps), 1)[0])
