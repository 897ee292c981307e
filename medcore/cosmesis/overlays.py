"""The lines and areas that show each measure on the photograph. The editor and the report draw these."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely
from numpy.typing import ArrayLike

from medcore.cosmesis.landmarks import Landmarks, Point, as_points
from medcore.cosmesis.measures import measured_curves, mirrored_onto, region


@dataclass(frozen=True)
class Stroke:
    """A dashed `guide`, a bold `length` that is measured, or a filled `area`."""

    style: Literal["guide", "length", "area"]
    points: tuple[Point, ...]


def overlays(landmarks: Landmarks) -> dict[str, list[Stroke]]:
    """Return the strokes of each measure that these landmarks allow; a p-form shares its measure's."""
    right, left = curves = measured_curves(landmarks)
    notch = np.array(landmarks.notch)
    lows = [curve[curve[:, 1].argmax()] for curve in curves]
    mirrored = mirrored_onto(left, right)
    apart = shapely.get_parts(region(right).symmetric_difference(region(mirrored)))

    def levels(pair: list[np.ndarray]) -> list[Stroke]:
        feet = [(notch[0], point[1]) for point in pair]
        guides = [_stroke("guide", [point, foot]) for point, foot in zip(pair, feet, strict=True)]
        return [*guides, _stroke("guide", [notch, feet[0]]), _stroke("length", feet)]

    strokes = {
        "LBC": levels(lows),
        "BCD": [_stroke("length", curve) for curve in curves],
        "BAD": [_stroke("area", curve) for curve in curves],
        "BOD": [
            _stroke("guide", mirrored),
            *(_stroke("area", _outline(part)) for part in apart if part.area),
        ],
    }
    if landmarks.right.nipple and landmarks.left.nipple:
        nipples = [np.array(landmarks.right.nipple), np.array(landmarks.left.nipple)]
        opposite = (2 * notch[0] - nipples[0][0], nipples[0][1])
        strokes["BRA"] = [
            *(_stroke("guide", [notch, point]) for point in nipples),
            _stroke("guide", [nipples[0], opposite]),
            _stroke("length", [opposite, nipples[1]]),
        ]
        strokes["UNR"] = levels(nipples)
        strokes["BCE"] = []
        for nipple, low in zip(nipples, lows, strict=True):
            foot = (nipple[0], low[1])
            strokes["BCE"] += [_stroke("guide", [foot, low]), _stroke("length", [nipple, foot])]
    return strokes


def _outline(polygon: shapely.Polygon) -> np.ndarray:
    return shapely.get_coordinates(polygon.exterior)


def _stroke(style: Literal["guide", "length", "area"], points: ArrayLike | list) -> Stroke:
    return Stroke(style, as_points(np.round(np.array(points, dtype=float), 1)))
