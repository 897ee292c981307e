"""The fourteen asymmetry measures, as BCCT.core defines them.

Distances are taken along the image's own axes. Nothing is levelled here: levelling by the breasts would
remove the very asymmetry that is being measured.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely
from numpy.typing import NDArray

from medcore.cosmesis.landmarks import Landmarks, contour_curve
from medcore.errors import InputError

ScaleSource = Literal["ruler", "mark", "estimated"]

TITLES = {
    "BRA": "Nipple position difference",
    "LBC": "Lower contour difference",
    "UNR": "Nipple height difference",
    "BCE": "Nipple-to-fold difference",
    "BCD": "Contour length difference",
    "BAD": "Breast area difference",
    "BOD": "Mirrored overlap difference",
}
UNITS = {name: "cm²" if name in ("BAD", "BOD") else "cm" for name in TITLES}
P_FORMS = tuple(f"p{name}" for name in TITLES)
MEASURES = (*TITLES, *P_FORMS)

TYPICAL_DEPTH_CM = 24.8  # median height from notch to lowest contour in BCCT.core's 120 patients
NIPPLE_BELOW_CONTOUR = 0.06  # of that height, about 1.5 cm: a nipple can overhang a ptotic breast's outline
MIN_AREA = 0.001  # of that height squared, under 1 cm²
SPLINE_STEPS = 8  # between a contour's points; the sampling that agrees best with BCCT.core


@dataclass(frozen=True)
class Measurement:
    """The measures of one photograph.

    Attributes
    ----------
    values : dict
        By name, in cm or cm², and as fractions for the p-forms. Those that need a missing nipple are absent.
    cm_per_pixel : float
    scale_source : {"ruler", "mark", "estimated"}
    depth_cm : float
        Mean height from the notch to the two contours' lowest points, by which the scale can be judged.
    """

    values: dict[str, float]
    cm_per_pixel: float
    scale_source: ScaleSource
    depth_cm: float


def measure(landmarks: Landmarks) -> Measurement:
    """Measure the asymmetry between the two breasts.

    Raises
    ------
    InputError
        If the landmarks cannot be those of an upright frontal photograph.
    """
    right, left = curves = [curve - landmarks.notch for curve in measured_curves(landmarks)]
    _check_anatomy(landmarks, right, left)
    depths = np.array([curve[:, 1].max() for curve in curves])
    scale, source = _scale(landmarks, depths.mean())
    lengths = np.array([np.hypot(*np.diff(curve, axis=0).T).sum() for curve in curves])
    # As in BCCT.core, a sliver where a contour crosses its chord counts against the area.
    areas = np.array([shapely.polygons(curve).area for curve in curves])
    if areas.min() < MIN_AREA * depths.mean() ** 2:
        raise InputError("A contour encloses no area. Trace it round the breast, from armpit to breastbone.")

    # For each measure: the difference, and the two sides' sizes whose mean the p-form divides by.
    pairs = {"LBC": depths, "BCD": lengths, "BAD": areas}
    common = region(right).intersection(region(mirrored_onto(left, right))).area
    found = {"BOD": (max(areas.sum() - 2 * common, abs(areas[0] - areas[1])), areas)}
    if landmarks.right.nipple and landmarks.left.nipple:
        nipples = np.abs(np.array([landmarks.right.nipple, landmarks.left.nipple]) - landmarks.notch)
        pairs |= {"UNR": nipples[:, 1], "BCE": depths - nipples[:, 1]}
        found["BRA"] = np.hypot(*(nipples[0] - nipples[1])), np.hypot(*nipples.T)
    found |= {name: (abs(pair[0] - pair[1]), pair) for name, pair in pairs.items()}

    values = {}
    for name, (difference, sizes) in found.items():
        values[name] = difference * scale ** (2 if UNITS[name] == "cm²" else 1)
        values[f"p{name}"] = 2 * difference / (abs(sizes[0]) + abs(sizes[1])) if difference else 0.0
    ordered = {name: float(values[name]) for name in MEASURES if name in values}
    return Measurement(ordered, float(scale), source, float(depths.mean() * scale))


def measured_curves(landmarks: Landmarks) -> list[NDArray[np.float64]]:
    """Return the right and left contours as the polylines that are measured."""
    return [contour_curve(breast.contour, SPLINE_STEPS) for breast in (landmarks.right, landmarks.left)]


def mirrored_onto(curve: NDArray[np.float64], other: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return `curve` flipped left to right and moved so that its medial end lies on `other`'s."""
    return (curve - curve[-1]) * (-1, 1) + other[-1]


def region(curve: NDArray[np.float64]) -> shapely.Geometry:
    """Return the area between a contour and its chord, which the contour may cross."""
    return shapely.make_valid(shapely.polygons(curve), method="structure", keep_collapsed=False)


def _scale(landmarks: Landmarks, depth: float) -> tuple[float, ScaleSource]:
    if ruler := landmarks.ruler:
        pixels = np.hypot(*np.subtract(ruler.end, ruler.start))
        if not (pixels > 0 and ruler.cm > 0):
            raise InputError("The ruler has no length. Move its ends apart and give their distance in cm.")
        return ruler.cm / pixels, "ruler"
    if landmarks.mark:
        pixels = landmarks.mark[1] - landmarks.notch[1]
        if not pixels > 0:
            raise InputError("The scale mark is not below the sternal notch. Move it, or leave it out.")
        if not landmarks.mark_cm > 0:
            raise InputError("The scale mark's distance from the notch must be more than 0 cm.")
        return landmarks.mark_cm / pixels, "mark"
    return TYPICAL_DEPTH_CM / depth, "estimated"


def _check_anatomy(landmarks: Landmarks, right: NDArray[np.float64], left: NDArray[np.float64]) -> None:
    """Refuse impossible landmarks; the curves are relative to the notch. A mirrored photograph is fine."""
    if not right[:, 0].mean() * left[:, 0].mean() < 0:
        raise InputError("Both contours lie on one side of the sternal notch. Put one on each breast.")
    for side, breast, curve in (("right", landmarks.right, right), ("left", landmarks.left, left)):
        outward, depth = np.sign(curve[:, 0].mean()), curve[:, 1].max()
        if curve[:, 1].mean() <= 0:
            raise InputError(
                f"The {side} contour lies above the sternal notch. "
                "The photograph must be upright, with y increasing downwards."
            )
        if outward * curve[0, 0] <= outward * curve[-1, 0]:
            raise InputError(f"The {side} contour runs outwards. It must run from armpit to breastbone.")
        if breast.nipple:
            x, y = np.subtract(breast.nipple, landmarks.notch)
            slack = NIPPLE_BELOW_CONTOUR * depth
            if not (0 < outward * x < (outward * curve[:, 0]).max() + slack and 0 < y < depth + slack):
                raise InputError(f"The {side} nipple is not on the {side} breast. Move it, or leave it out.")
