"""Finding where a contour's lateral end lies: the armpit, at which the fold stops."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from medcore.cosmesis.landmarks import contour_curve, resample_contour
from medcore.cosmesis.photo import fold
from medcore.cosmesis.photo.pixels import Floats, best_path, normals, sample
from medcore.cosmesis.photo.surface import Surface

SEARCH_MM = 50  # along the contour, on either side of the end that the shape suggests
STEP_MM = 2
REACH_MM = 10
COMPARED_STEPS = 5  # on either side of a possible end
MIN_FOLD = 0.004  # peak of local energy
MIN_DROP = 0.6  # a fold that only fades says nothing about where it ends


def find_armpit(surface: Surface, contour: Floats) -> Floats | None:
    """Return the point near the lateral end of `contour`, (17, 2), where the fold stops short, if it does."""
    path = np.vstack([contour[0] - (0, SEARCH_MM), contour_curve(contour)])
    length = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    line = np.array(resample_contour(path, round(length / STEP_MM)))[: 2 * SEARCH_MM // STEP_MM]
    across = normals(gaussian_filter1d(line, 6, axis=0, mode="nearest"))
    offsets = np.arange(-REACH_MM - fold.STRIP_PAD_MM, REACH_MM + fold.STRIP_PAD_MM + 1)
    points = line[:, None] + across[:, None] * offsets[:, None]
    within = np.s_[:, fold.STRIP_PAD_MM : -fold.STRIP_PAD_MM]
    peak = fold.local_energy(gaussian_filter1d(sample(surface.colour, points), 0.7, axis=0))[1]
    peak = (peak * sample(surface.clear, points))[within]

    route = np.arange(len(line)), best_path(peak[None] / max(peak.max(), MIN_FOLD), 0.1)[0]
    strength = uniform_filter1d(np.maximum(peak[route], 0), COMPARED_STEPS)
    above, below = strength[: -COMPARED_STEPS - 1], strength[COMPARED_STEPS + 1 :]
    drop = (below - above) / (np.maximum(below, 0.6 * strength.max()) + MIN_FOLD / 2)
    if drop.max() < MIN_DROP:
        return None
    end = np.argmax((below - above) * (drop >= MIN_DROP)) + (COMPARED_STEPS + 1) // 2
    return points[within][route][end]
