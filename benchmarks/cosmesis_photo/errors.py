"""How far proposed landmarks lie from a scene's own, in millimetres."""

from statistics import fmean

import numpy as np
from scipy.spatial.distance import cdist

from benchmarks.cosmesis_photo.scenes import Scene
from medcore.cosmesis.landmarks import Landmarks, Point, contour_curve


def contour_gap(found: tuple[Point, ...], true: tuple[Point, ...]) -> float:
    """Return the mean distance from each curve to the other, over their whole length, in pixels."""
    distances = cdist(contour_curve(found, 48), contour_curve(true, 48))
    return float(distances.min(axis=0).mean() + distances.min(axis=1).mean()) / 2


def errors_mm(found: Landmarks | None, scene: Scene) -> dict[str, float]:
    """Return the errors, averaged over both breasts. What was not found is infinitely wrong."""
    true = scene.landmarks
    if found is None:
        missed = dict.fromkeys(["nipple", "contour", "LBC", "end", "notch"], np.inf)
        return missed | {"mark": np.inf if true.mark else np.nan, "false_mark": False}
    pairs = [(found.right, true.right), (found.left, true.left)]

    def gap(a: Point | None, b: Point | None) -> float:
        return float(np.hypot(*np.subtract(a, b))) if a and b else np.inf

    def drop(landmarks: Landmarks) -> float:
        right, left = contour_curve([landmarks.right.contour, landmarks.left.contour])[..., 1].max(axis=1)
        return right - left

    pixels: dict[str, float] = {
        "nipple": fmean([gap(a.nipple, b.nipple) for a, b in pairs]),
        "contour": fmean([contour_gap(a.contour, b.contour) for a, b in pairs]),
        "LBC": abs(drop(found) - drop(true)),
        "end": fmean([gap(a.contour[end], b.contour[end]) for a, b in pairs for end in (0, -1)]),
        "notch": gap(found.notch, true.notch),
        "mark": gap(found.mark, true.mark) if true.mark else np.nan,
    }
    errors = {name: float(10 * error / scene.px_per_cm) for name, error in pixels.items()}
    return errors | {"false_mark": bool(found.mark) and gap(found.mark, true.mark) > scene.px_per_cm}
