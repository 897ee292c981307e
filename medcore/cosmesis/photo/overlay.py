"""The colour difference map, painted on the photograph."""

import cv2
import numpy as np

from medcore.cosmesis.photo.colour import SCORE_CUTS, ColourDifference
from medcore.cosmesis.photo.pixels import Image

OPACITY = 0.8
TOP = SCORE_CUTS[-1]  # ΔE00 at the bright end of the scale


def difference_map(image: Image, colour: ColourDifference) -> Image:
    """Return a copy of the photograph that `colour` was measured on, with its map and a legend.

    The scale is cividis, which is ordered by lightness and so does not rely on colour vision.
    """
    ramp = cv2.applyColorMap(np.arange(256, dtype=np.uint8), cv2.COLORMAP_CIVIDIS).reshape(256, 3)[:, ::-1]
    painted = image.copy()
    for x, y, difference in colour.cells:
        low, high = (np.round(np.array([x, y]) + side * colour.cell_px / 2).astype(int) for side in (-1, 1))
        cv2.rectangle(painted, low, high, ramp[round(255 * min(difference / TOP, 1))].tolist(), cv2.FILLED)
    painted = np.asarray(cv2.addWeighted(painted, OPACITY, image, 1 - OPACITY, 0), np.uint8)

    unit = max(min(image.shape[:2]) // 32, 1)
    legend = painted[-4 * unit :, : 14 * unit]
    legend[:] = 255
    legend[3 * unit // 2 : 5 * unit // 2, unit : 13 * unit] = ramp[np.linspace(0, 255, 12 * unit).astype(int)]
    labels = [("Colour difference (CIEDE2000)", 1, 1.1), ("0", 0.8, 3.6), (f"{TOP:g}+", 12, 3.6)]
    labels += [(f"{cut:g}", 0.6 + 12 * cut / TOP, 3.6) for cut in SCORE_CUTS[:-1]]
    for text, x, y in labels:
        origin = round(x * unit), round(y * unit)
        cv2.putText(legend, text, origin, cv2.FONT_HERSHEY_SIMPLEX, unit / 42, (0, 0, 0), 1, cv2.LINE_AA)
    return painted
