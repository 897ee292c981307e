"""A patient between the parallel decision planes."""

from itertools import pairwise, product

import altair as alt
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from medcore import palette
from medcore.cosmesis.charts.canvas import GRADE_COLOURS, Canvas
from medcore.cosmesis.grading import MAX_SCORE, Verdict
from medcore.cosmesis.measures import TITLES
from medcore.cosmesis.planes import GRADES, Grade

SHOWN_LBC_CM = 8
# Where the colour axis ends, as fractions of the box's front. It is seen nearly along the planes,
# so that they stay apart and do not hide each other.
DEPTH = np.array([0.2, 0.27])
SHOWN_P_FORM = {"pLBC": 0.3}  # the others reach 0.5


def rule_planes_chart(verdict: Verdict, width: int = 430, height: int = 290) -> alt.LayerChart:
    """Draw the box of (LBC, scar, colour), its three planes, and the slice through this patient's colour."""
    patient = np.array(list(verdict.values.values()))
    weights = np.array(list(verdict.planes.weights.values()))
    top = np.array([max(SHOWN_LBC_CM, 2 * np.ceil(patient[0] / 2 + 0.25)), MAX_SCORE, MAX_SCORE])

    def seen(points: ArrayLike) -> NDArray[np.float64]:
        unit = np.asarray(points, dtype=float) / top
        return unit[..., :2] + unit[..., 2:] * DEPTH

    def on_slice(points: ArrayLike) -> NDArray[np.float64]:
        flat = np.atleast_2d(points)
        return seen(np.c_[flat, np.full(len(flat), patient[2])])

    canvas = Canvas(width, height, _hidden_axis(-0.14, 1.36), _hidden_axis(-0.19, 1.29))
    corners = np.array(list(product((0, 1), repeat=3))) * top
    edges = [(a, b) for a in corners for b in corners if (a != b).sum() == 1 and a.sum() < b.sum()]
    for edge in edges:
        canvas.line(seen(edge), palette.GREY, 0.7, opacity=0.6)

    cuts = np.array(verdict.planes.cuts) - weights[2] * patient[2]
    bands = _bands(weights[:2], cuts, top[:2])
    for grade, band in bands.items():
        canvas.area(on_slice(shapely.get_coordinates(band)), GRADE_COLOURS[grade], 0.38)
    for cut in verdict.planes.cuts:
        crossings = [
            a + (b - a) * (cut - weights @ a) / (weights @ (b - a))
            for a, b in edges
            if weights @ a < cut <= weights @ b
        ]
        if len(crossings) > 2:
            plane = shapely.get_coordinates(shapely.multipoints(seen(crossings)).convex_hull)
            canvas.area(plane, palette.INK, 0.1)
            canvas.line(plane, palette.INK, 0.6, opacity=0.6)
    for boundary in _boundaries(bands):
        canvas.line(on_slice(boundary), palette.INK, 2)
    for grade, band in bands.items():
        _name_band(canvas, on_slice(_label_spot(band, patient[:2], top[:2]))[0], grade, verdict)

    for lbc in np.arange(0, top[0] + 1, 2):
        canvas.text(seen((lbc, 0, 0)), f"{lbc:g}", dy=11)
    for score in range(MAX_SCORE + 1):
        canvas.text(seen((0, score, 0)), str(score), dx=-9)
        canvas.text(seen((top[0], 0, score)), str(score) if score else "", dx=10, dy=5)
    canvas.text(seen((top[0] / 2, 0, 0)), "Lower contour difference, LBC (cm)", dy=28)
    canvas.text(seen((0, top[1] / 2, 0)), "Scar", dy=-27, angle=270)
    canvas.text(seen((top[0], 0, top[2] / 2)), "Colour", dx=42, dy=14)
    trail = [(patient[0], 0, 0), (patient[0], 0, patient[2]), tuple(patient)]
    canvas.line(seen(trail), palette.INK, 1, strokeDash=[3, 3])
    _mark_patient(canvas, seen(patient))
    return canvas.chart(f"{verdict.planes.name}: this patient lies in the {verdict.grade} region")


def shape_planes_chart(verdict: Verdict, width: int = 380, height: int = 245) -> alt.LayerChart:
    """Slice a shape model's planes along its two heaviest measures, the others being this patient's."""
    planes = verdict.planes
    first, *others = planes.weights
    names = [first, max(others, key=planes.weights.__getitem__)]
    patient = np.array([verdict.values[name] for name in names])
    top = np.maximum([SHOWN_P_FORM.get(name, 0.5) for name in names], 1.15 * patient)
    weights = np.array([planes.weights[name] for name in names])
    rest = verdict.score - weights @ patient**planes.power
    # On these axes the model is linear, so its planes are straight.
    x, y = (
        {
            "scale": {"type": "pow", "exponent": planes.power, "domain": [0, end], "nice": False},
            "axis": {"format": ".0%", "grid": False, "values": [0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 1]},
            "title": f"{TITLES[name[1:]]} ({name})",
        }
        for name, end in zip(names, top.tolist(), strict=True)
    )
    canvas = Canvas(width, height, x, y)
    bands = _bands(weights, np.array(planes.cuts) - rest, top**planes.power)
    for grade, band in bands.items():
        canvas.area(shapely.get_coordinates(band) ** (1 / planes.power), GRADE_COLOURS[grade], 0.38)
    for boundary in _boundaries(bands):
        canvas.line(boundary ** (1 / planes.power), palette.INK, 2)
    for grade, band in bands.items():
        spot = _label_spot(band, patient**planes.power, top**planes.power)
        _name_band(canvas, spot ** (1 / planes.power), grade, verdict)
    _mark_patient(canvas, patient)
    return canvas.chart(f"{planes.name}: this patient lies in the {verdict.grade} region")


def _bands(weights: NDArray, cuts: NDArray, top: NDArray) -> dict[Grade, shapely.Polygon]:
    """Return each grade's part of the rectangle from the origin to `top`, where it has one."""
    corners = np.array([(0, 0), (top[0], 0), top, (0, top[1])])
    sides = list(pairwise([*corners, corners[0]]))
    bands = {}
    for grade, (low, high) in zip(GRADES, pairwise([-np.inf, *cuts, np.inf]), strict=True):
        points = [corner for corner in corners if low <= weights @ corner < high]
        points += [
            a + (b - a) * (cut - weights @ a) / (weights @ (b - a))
            for (a, b), cut in product(sides, (low, high))
            if (weights @ a < cut) != (weights @ b < cut)
        ]
        if points and (band := shapely.multipoints(points).convex_hull).area > 0:
            bands[grade] = band
    return bands


def _boundaries(bands: dict[Grade, shapely.Polygon]) -> list[NDArray[np.float64]]:
    shared = (
        shapely.extract_unique_points(a) & shapely.extract_unique_points(b)
        for a, b in pairwise(bands.values())
    )
    return [shapely.get_coordinates(points) for points in shared if not points.is_empty]


def _label_spot(band: shapely.Polygon, patient: NDArray, top: NDArray) -> NDArray[np.float64]:
    """Return the roomiest point of a band that the patient's dot and label leave free."""
    x, y = patient / top
    unit = shapely.transform(band, lambda points: points / top)
    free = unit - shapely.box(x - 0.17, y - 0.06, x + 0.17, y + 0.14)
    wide = shapely.transform(free if free.area else unit, lambda points: points * (1, 1.5))
    return shapely.get_coordinates(shapely.maximum_inscribed_circle(wide, 0.01))[0] / (1, 1.5) * top


def _name_band(canvas: Canvas, spot: ArrayLike, grade: str, verdict: Verdict) -> None:
    own = grade == verdict.grade
    canvas.text(spot, grade.capitalize(), fontSize=15 if own else 13, fontWeight="bold" if own else "normal")


def _mark_patient(canvas: Canvas, point: ArrayLike) -> None:
    canvas.dots([point], palette.INK, 190)
    canvas.text(point, "This patient", halo=True, dy=-16, fontWeight="bold")


def _hidden_axis(low: float, high: float) -> dict[str, object]:
    return {"scale": {"domain": [low, high], "nice": False}, "axis": None}
