"""A phantom that the detector is never tuned on: puffed-up layers, each with a drop shadow.

It shares no drawing with the others. The hands are on the hips, the areolas are soft ovals, the mark is a
sticker, and the notch is a V between the collarbones or does not show at all.
"""

import cv2
import numpy as np
import shapely

from medcore.cosmesis.landmarks import Landmarks, contour_curve
from medcore.cosmesis.photo.phantom import Colour
from medcore.cosmesis.photo.pixels import Floats, blur, distance_to, fill

STICKERS = [(245, 245, 245), (40, 150, 70), (30, 60, 200), (15, 15, 15)]


def render(
    landmarks: Landmarks, px_per_cm: float, background: Floats, skin: Colour, rng: np.random.Generator
) -> Floats:
    """Stack the arms, the trunk and the breasts over `background`."""
    shape, notch = background.shape, np.array(landmarks.notch)
    y, x = (np.indices(shape[:2], np.float32) - notch[::-1, None, None].astype(np.float32)) / px_per_cm
    (right, armpit), (left, _) = (
        np.array([landmarks.right.contour[0], landmarks.left.contour[0]]) - notch
    ) / px_per_cm
    picture = background.copy()
    drop, roundness = rng.uniform(0.15, 0.45), rng.uniform(0.1, 0.35)

    def stack(mask: Floats, puff_cm: float, presence: Floats | float = 1.0) -> None:
        fall = np.array([[1, 0, 0], [0, 1, 0.5 * px_per_cm]])
        shadow = cv2.warpAffine(blur(mask, 0.6 * px_per_cm), fall, shape[1::-1])
        picture[:] *= (1 - drop * shadow * presence * (1 - mask))[..., None]
        shade = 1 - 2 * roundness * (1 - blur(mask, puff_cm * px_per_cm))
        picture[:] += (blur(mask, 0.7) * presence)[..., None] * (
            shade[..., None] * np.array(skin, np.float32) - picture
        )

    def mask_of(figure: shapely.Polygon) -> Floats:
        return fill(shape, np.array(figure.exterior.coords) * px_per_cm + notch).astype(np.float32)

    margin = rng.uniform(0, 2.5)
    trunk = shapely.box(right - margin + 4, 2.5, left + margin - 4, 90).buffer(4)
    parts = [trunk, shapely.box(-5.5, -14, 5.5, 0), shapely.Point(0, -19).buffer(9)]
    if rng.random() < 0.7:
        for edge, out in ((right, -1), (left, 1)):
            bones = [(edge, armpit - 6), (edge + 17 * out, 26), (edge + 2 * out, 46)]
            parts.append(shapely.LineString(bones).buffer(4.2))
    body = shapely.union_all(parts).buffer(2).buffer(-2)
    gaps = [mask_of(shapely.Polygon(ring)) for ring in body.interiors]
    stack(mask_of(body) - sum(gaps), 1.5)
    if rng.random() < 0.7:
        collar = np.array([(-12, -1.5), (-2.5, -1), (0, 0.3), (2.5, -1), (12, -1.5)]) * px_per_cm + notch
        groove = np.exp(-((distance_to(shape, collar) / (0.6 * px_per_cm)) ** 2)) * np.exp(-np.abs(x) / 4)
        picture *= (1 - rng.uniform(0.08, 0.2) * groove)[..., None]

    radius, tint = (
        rng.uniform(1.4, 2.4),
        1 - rng.uniform(0.1, 0.35) * np.array([0.75, 1.15, 1.05], np.float32),
    )
    for breast in (landmarks.right, landmarks.left):
        curve = contour_curve(breast.contour)
        mask = fill(shape, curve).astype(np.float32)
        top = (curve[[0, -1], 1].max() - notch[1]) / px_per_cm
        stack(mask, 1.2, np.clip((y - top) / 7, 0, 1).astype(np.float32))
        if breast.nipple:
            centre = (breast.nipple - notch) / px_per_cm
            away = np.hypot(x - centre[0], 1.15 * (y - centre[1]))
            picture *= (
                tint ** (mask * (np.exp(-((away / radius) ** 4)) + np.exp(-((away / 0.5) ** 2))))[..., None]
            )
    if landmarks.mark:
        centre = (landmarks.mark - notch) / px_per_cm
        picture[np.maximum(np.abs(x - centre[0]), np.abs(y - centre[1])) < 0.4] = STICKERS[
            rng.integers(len(STICKERS))
        ]
    return picture
