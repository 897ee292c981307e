"""The length of a traced scar, and its contrast with the skin beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from medcore.cosmesis.landmarks import Point, resample_contour
from medcore.cosmesis.photo.pixels import (
    Image,
    View,
    best_path,
    check_image,
    check_points,
    normals,
    sample,
    to_lab,
)
from medcore.errors import InputError

GRADE_CONTRASTS = np.array(
    [4.4, 9.6, 17.8, 29.1]
)  # mean CIELAB difference of four grades (Cheon et al., 2010)
SCORE_CUTS = (GRADE_CONTRASTS[:-1] + GRADE_CONTRASTS[1:]) / 2
LENGTH_RANGE_CM = (0.3, 150)
STEP_MM = 0.25  # across the scar
STATION_MM = 2.0  # along it
SLIP_MM = 3.0  # how far a trace may stray from the scar
BESIDE_MM = (7.0, 11.0)  # the reference skin, on both sides
TURN_COST = 0.1  # CIELAB units per squared step across


@dataclass(frozen=True)
class Scar:
    """A scar's length, its CIE76 `contrast` with the skin beside it (scar minus skin), and a 0–3 score."""

    length_cm: float
    contrast: float
    delta_l: float
    delta_a: float
    delta_b: float
    score: int


def measure_scar(image: Image, trace: Sequence[Point], cm_per_px: float) -> Scar:
    """Measure the scar that runs along `trace`.

    Parameters
    ----------
    image : ndarray of shape (h, w, 3), uint8
        An upright sRGB photograph.
    trace : sequence of (x, y)
        A polyline in the pixels of `image`, within 3 mm of the scar.
    cm_per_px : float
        The photograph's scale.

    Raises
    ------
    InputError
        If the trace is too short or too long to be a scar, or is not on the photograph.
    """
    check_image(image)
    points = np.array(trace, float).reshape(-1, 2)
    length_cm = float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum() * cm_per_px)
    if not LENGTH_RANGE_CM[0] <= length_cm <= LENGTH_RANGE_CM[1]:
        raise InputError(
            f"The scar's trace is {length_cm:.1f} cm long. Check the scale, and trace it from end to end."
        )
    check_points(image, points, "The scar's trace", slack=0)

    px_per_mm = 0.1 / cm_per_px
    view = View.of(image, max(1, 2 * STEP_MM * px_per_mm), points, 2 * BESIDE_MM[1] * px_per_mm)
    line = np.array(resample_contour(points, 4 * (2 + round(10 * length_cm / STATION_MM))))
    offsets = np.arange(-BESIDE_MM[1], BESIDE_MM[1] + STEP_MM, STEP_MM)
    across = normals(gaussian_filter1d(line, 4, axis=0, mode="nearest"))
    strip = sample(view.pixels, view.to_view(line[:, None] + across[:, None] * offsets[:, None] * px_per_mm))
    lab = to_lab(gaussian_filter1d(strip.reshape(-1, 4, len(offsets), 3).mean(axis=1), 1.0, axis=1))

    # The mean of the two sides cancels shading that runs across the scar.
    skin = np.mean([np.median(lab[:, side * offsets >= BESIDE_MM[0]], axis=1) for side in (-1, 1)], axis=0)
    change = lab[:, np.abs(offsets) <= SLIP_MM] - skin[:, None]
    path = best_path(np.linalg.norm(gaussian_filter1d(change, 1.5, axis=0), axis=-1)[None], TURN_COST)[0]
    on_scar = change[np.arange(len(path)), path]
    # Averaging sizes, not colours, keeps a pale stretch from cancelling a dark one.
    contrast = float(np.linalg.norm(gaussian_filter1d(on_scar, 2.5, axis=0), axis=1).mean())
    delta_l, delta_a, delta_b = on_scar.mean(axis=0).tolist()
    return Scar(length_cm, contrast, delta_l, delta_a, delta_b, int(np.digitize(contrast, SCORE_CUTS)))
