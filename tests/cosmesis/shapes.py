"""Invented torsos with known measures."""

import numpy as np
import pandas as pd

from medcore.cosmesis import Breast, Landmarks, measure
from medcore.cosmesis.landmarks import as_points

PIXELS_PER_CM = 20
NOTCH = (500.0, 100.0)


def torso(left_radius=7.0, left_lift=0.0, mark=True):
    """Two half circles whose chords lie 17 cm below the notch; the right one's radius is 7 cm."""

    def breast(outward, radius, lift):
        angles = np.linspace(0, np.pi, 17)
        centre = np.array([outward * (1 + radius), 17 - lift])
        contour = centre + radius * np.c_[outward * np.cos(angles), np.sin(angles)]
        *points, nipple = as_points(np.vstack([contour, centre + np.array([0, 3])]) * PIXELS_PER_CM + NOTCH)
        return Breast(tuple(points), nipple)

    below = (NOTCH[0], NOTCH[1] + 25 * PIXELS_PER_CM)
    return Landmarks(NOTCH, breast(-1, 7.0, 0), breast(1, left_radius, left_lift), below if mark else None)


def as_row(landmarks):
    points = {"notch": landmarks.notch, "mark": landmarks.mark}
    for side in ("right", "left"):
        breast = landmarks.breast(side)
        points[f"{side}_nipple"] = breast.nipple
        points |= {f"{side}_contour_{i}": point for i, point in enumerate(breast.contour)}
    cells = {
        f"{name}_{axis}": point and point[i] for name, point in points.items() for i, axis in enumerate("xy")
    }
    return {"mark_cm": landmarks.mark_cm, **cells}


def unit_cases(per_grade=5, seed=0):
    """A unit that grades by the scar alone."""
    random = np.random.default_rng(seed)
    rows = [
        {"patient": f"P-{rank}{n}", "rank": rank, "scar": rank, "colour": int(random.integers(4))}
        | measure(torso(random.uniform(6.6, 7), random.uniform(0, 0.4) + 0.3 * rank)).values
        for rank in range(4)
        for n in range(per_grade)
    ]
    return pd.DataFrame(rows)
