"""Phantoms with a known change of skin colour, or a known scar."""

import numpy as np
from skimage.color import deltaE_ciede2000, lab2rgb

from benchmarks.cosmesis_photo import scenes
from medcore.cosmesis.landmarks import Landmarks, as_points
from medcore.cosmesis.photo import Scar, measure_scar, shape
from medcore.cosmesis.photo.phantom import Colour, tinted
from medcore.cosmesis.photo.pixels import Floats, Image, distance_to, fill, to_lab

PX_PER_CM = 10
SIZE = (600, 500)
NOTCH = (300, 60)
RADIOTHERAPY = (0.92, 0.84, 0.84)  # factors on sRGB: darker and redder


def symmetric(shape_cm: Floats) -> Landmarks:
    """Place a shape in the frame, with its right breast mirrored onto the left."""
    points = shape_cm.copy()
    for right, left in (shape.NIPPLES, shape.CONTOURS):
        points[left] = points[right] * (-1, 1)
    return shape.as_landmarks(points * PX_PER_CM + NOTCH)


def photograph(
    landmarks: Landmarks,
    renderer: scenes.Renderer,
    skin: Colour,
    seed: int,
    side_lighting: float = 0.0,
    tint: Colour = (1, 1, 1),
) -> Image:
    """Render `landmarks` with the left breast's colour multiplied by `tint`."""
    rng = np.random.default_rng(seed)
    picture = renderer(landmarks, PX_PER_CM, scenes.wall(SIZE, rng), skin, rng)
    picture = tinted(picture, fill(picture.shape, landmarks.left.contour), tint, 1)
    return scenes.exposed(scenes.side_lit(picture, side_lighting, landmarks), rng)


def true_difference(skin: Colour, tint: Colour) -> float:
    """Return the ΔE00 that `tint` makes on fully lit `skin`."""
    return float(deltaE_ciede2000(to_lab(np.array(skin)), to_lab(np.multiply(skin, tint))))


def measure_drawn_scar(skin: Colour, change: Floats, seed: int, slip_mm: float = 2.0) -> Scar:
    """Draw a 3 × 50 mm scar that differs by `change` in CIELAB, and measure it from a trace beside it."""
    rng, px_per_cm = np.random.default_rng(seed), 30
    line = np.array([(2, 3), (4, 4.5), (6.5, 4.5)]) * px_per_cm
    picture = np.full((240, 260, 3), skin, np.float32)
    factors = 255 * lab2rgb(to_lab(np.array(skin)) + change) / skin
    picture = tinted(picture, distance_to(picture.shape, line) <= 0.15 * px_per_cm, factors, 1)
    trace = line + np.array([0, rng.uniform(-slip_mm, slip_mm) / 10 * px_per_cm])
    return measure_scar(scenes.exposed(picture, rng), as_points(trace), 1 / px_per_cm)
