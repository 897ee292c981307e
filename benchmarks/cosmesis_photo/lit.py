"""A phantom with no painted fold: a height field under a lamp, with cast shadows and a sheen."""

import cv2
import numpy as np

from medcore.cosmesis.landmarks import Landmarks, Point, contour_curve
from medcore.cosmesis.photo.phantom import Colour
from medcore.cosmesis.photo.pixels import Floats, blur, distance_to, fill, gradient

GAMMA = 2.2


def render(
    landmarks: Landmarks,
    px_per_cm: float,
    background: Floats,
    skin: Colour,
    rng: np.random.Generator,
    lamp_x: float = 0.0,
) -> Floats:
    """Model the torso as a surface and light it from above, and from one side by `lamp_x` (a tangent)."""
    shape = background.shape
    indices: Floats = np.indices(shape[:2], np.float32)
    rows, columns = indices
    x, y = (columns - landmarks.notch[0]) / px_per_cm, (rows - landmarks.notch[1]) / px_per_cm

    def cm_from(point: Point) -> Floats:
        return np.hypot(columns - point[0], rows - point[1]) / px_per_cm

    def cylinder(offset: Floats, radius: float | Floats, depth: float) -> Floats:
        return depth * np.sqrt(np.clip(1 - (offset / radius) ** 2, 0, 1))

    ends = [landmarks.right.contour[0][0], landmarks.left.contour[0][0]]
    half = (ends[1] - ends[0]) / 2 / px_per_cm + rng.uniform(0, 3.5)
    radius: Floats = np.interp(
        y, [-5, -2.5, 1, 4, 20, 36, 50], [5.5, 7, half, half + 1, half, half - 2, half]
    )
    height = cylinder(x, blur(radius, px_per_cm), 8)
    if rng.random() < 0.6:
        arm = cylinder(
            np.hypot(np.abs(x) - half - 2 - rng.uniform(0.05, 0.25) * y, np.minimum(y - 5, 0)), 4.5, 4
        )
        height = np.maximum(height, arm)
    body = height > 0
    clavicles = np.exp(-0.5 * ((y + 0.12 * np.abs(x) - 0.3) / 0.7) ** 2) * np.clip(np.abs(x) - 1.5, 0, 1)
    height += rng.uniform(0, 0.3) * clavicles * np.exp(-((x / 12) ** 2))
    height -= rng.uniform(0.2, 0.8) * np.exp(-0.5 * (cm_from(landmarks.notch) / 1.0) ** 2)
    height -= 0.8 * np.exp(-0.5 * (np.hypot(x, y - rng.uniform(35, 40)) / 0.6) ** 2)  # navel

    albedo = np.full(shape, (np.array(skin) / 255) ** GAMMA, np.float32)
    projection, roundness = rng.uniform(2.5, 6), rng.uniform(0.5, 1.0)
    areola_cm, pigment = rng.uniform(1.2, 2.6), rng.uniform(0.15, 0.7) * np.array([0.7, 1.1, 1.1], np.float32)
    for breast in (landmarks.right, landmarks.left):
        curve = contour_curve(breast.contour)
        inside = fill(shape, curve)
        body |= inside
        depth = np.minimum(distance_to(shape, curve) / px_per_cm / 7, 1) * inside
        top = curve[[0, -1], 1].max()
        rise = np.clip((rows - top) / (curve[:, 1].max() - top) / 0.7, 0, 1).astype(np.float32)
        height += projection * (depth * (2 - depth)) ** roundness * rise**2 * (3 - 2 * rise)
        if breast.nipple:
            distance = cm_from(breast.nipple)
            height += 0.4 * np.exp(-((distance / 0.5) ** 4)) * inside
            patch = np.clip((areola_cm - distance) / 0.5 + 0.5, 0, 1) + 0.4 * (distance < 0.5)
            albedo *= np.exp(-(patch * inside)[..., None] * pigment)
    if landmarks.mark:
        albedo[cm_from(landmarks.mark) < 0.3] = 0.008

    height = blur(height, 0.12 * px_per_cm)
    slope_x, slope_y = gradient(height * px_per_cm)
    lamp_y = -rng.uniform(0.15, 0.8)
    facing = (1 - lamp_x * slope_x - lamp_y * slope_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
    facing = np.clip(facing / float(np.linalg.norm([lamp_x, lamp_y, 1])), 0, 1)
    lit = blur(_unshadowed(height, px_per_cm, lamp_x, lamp_y), 0.3 * px_per_cm)
    open_to_sky = np.exp(-0.4 * np.maximum(blur(height, px_per_cm) - height, 0))
    ambient = rng.uniform(0.3, 0.6)
    radiance = albedo * (ambient * open_to_sky + (1 - ambient) * facing * lit)[..., None]
    radiance += (rng.uniform(0, 0.03) * facing**40 * lit)[..., None]
    cover = blur(body, 0.7)[..., None]
    return cover * 255 * radiance ** (1 / GAMMA) + (1 - cover) * background


def _unshadowed(height: Floats, px_per_cm: float, lamp_x: float, lamp_y: float) -> Floats:
    lit = np.ones_like(height)
    for rise_cm in np.linspace(0.4, 4, 8):
        toward_lamp = np.array([[1, 0, -lamp_x * rise_cm * px_per_cm], [0, 1, -lamp_y * rise_cm * px_per_cm]])
        lit *= cv2.warpAffine(height, toward_lamp, height.shape[::-1]) < height + rise_cm
    return lit
