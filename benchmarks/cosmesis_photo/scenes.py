"""Photographs of phantoms: a patient's geometry, a renderer, a skin tone, a room and a camera."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from benchmarks.cosmesis_photo import layered, lit
from medcore.cosmesis.landmarks import MARK_CM, Landmarks
from medcore.cosmesis.photo import phantom
from medcore.cosmesis.photo.phantom import Colour
from medcore.cosmesis.photo.pixels import Floats, Image, blur
from medcore.cosmesis.photo.shape import as_landmarks

TONES: dict[str, Colour] = {  # sRGB; L* runs from about 88 to 22
    "very light": (244, 216, 200),
    "light": (226, 184, 156),
    "medium": (196, 148, 112),
    "tan": (160, 112, 78),
    "dark": (110, 74, 52),
    "very dark": (68, 47, 38),
}
WALLS: list[Colour] = [
    (60, 100, 170),
    (235, 235, 232),
    (20, 20, 22),
    (128, 130, 132),
    (70, 130, 110),
    (205, 180, 150),
]
SIZE = (1024, 768)

Renderer = Callable[[Landmarks, float, Floats, Colour, np.random.Generator], Floats]


@dataclass(frozen=True)
class Scene:
    """A photograph and the truth about it."""

    image: Image
    landmarks: Landmarks
    px_per_cm: float


def painted(
    landmarks: Landmarks, px_per_cm: float, wall: Floats, skin: Colour, rng: np.random.Generator
) -> Floats:
    """Paint the folds as a crease, a cast shadow, a dark rim or a mixture, on a body of random build."""
    kinds = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0.5, 0), (1, 0, 0.5), (0.7, 0.5, 0.3)]
    crease, shadow, rim = np.array(kinds[rng.integers(len(kinds))]) * rng.uniform(0.15, 0.4)
    pigment, redness = rng.uniform(0.04, 0.3), rng.uniform(0, 0.12)
    style = phantom.Style(
        skin=skin,
        areola=(1 - pigment, 1 - pigment - redness, 1 - pigment - redness),
        areola_cm=rng.uniform(1.2, 2.6),
        nipple=rng.uniform(0, 0.3),
        crease=float(crease),
        shadow=float(shadow),
        rim=float(rim),
        fold_cm=rng.uniform(0.12, 0.6),
        fold_at_ends=float(rng.choice([0, 0.3, 1])),
        hollow=rng.uniform(0.05, 0.25),
        flank_cm=rng.uniform(-1, 4),
        arms=rng.random() < 0.6,
        neck=rng.random() < 0.8,
    )
    return phantom.paint(landmarks, px_per_cm, wall, style)


RENDERERS: dict[str, Renderer] = {"painted": painted, "lit": lit.render, "layered": layered.render}


def scene(shape_cm: Floats, renderer: Renderer, skin: Colour, seed: int) -> Scene:
    """Photograph a shape with random framing, tilt (±5°), wall, side lighting (±25%), blur, moles and noise.

    The same `seed` gives the same conditions on every skin tone.
    """
    rng = np.random.default_rng(seed)
    size = SIZE if rng.random() < 0.7 else SIZE[::-1]
    low, high = shape_cm.min(axis=0), np.maximum(shape_cm.max(axis=0), (0, MARK_CM))
    px_per_cm = float(min(size / (high - low + 8)) * rng.uniform(0.6, 0.95))
    spare = size - (high - low) * px_per_cm
    notch = spare * rng.uniform(0.35, 0.65, 2) - low * px_per_cm
    landmarks = replace(as_landmarks(shape_cm), mark=(0, MARK_CM) if rng.random() < 0.6 else None)
    landmarks = landmarks.mapped(lambda points: points * px_per_cm + notch)

    picture = renderer(landmarks, px_per_cm, wall(size, rng), skin, rng)
    for _ in range(rng.integers(6)):
        x, y = (notch + rng.uniform((-14, 2), (14, 32)) * px_per_cm).astype(int).tolist()
        cv2.circle(
            picture,
            (x, y),
            round(rng.uniform(0.1, 0.3) * px_per_cm),
            np.multiply(skin, (0.6, 0.5, 0.45)).tolist(),
            -1,
        )
    picture *= 1 + 0.012 * _clouds(size, 1.5 * px_per_cm, rng)[..., None]
    picture = side_lit(picture, rng.uniform(-0.25, 0.25), landmarks)

    tilt, centre = rng.uniform(-5, 5), (size[0] / 2, size[1] / 2)
    picture = cv2.warpAffine(
        picture, cv2.getRotationMatrix2D(centre, -tilt, 1), size, borderMode=cv2.BORDER_REPLICATE
    )
    image = exposed(blur(picture, rng.uniform(0.03, 0.2) * px_per_cm), rng)
    return Scene(image, landmarks.rotated(tilt, centre), px_per_cm)


def wall(size: tuple[int, int], rng: np.random.Generator) -> Floats:
    """Return a plain, curtained or cluttered background."""
    picture = np.full((size[1], size[0], 3), WALLS[rng.integers(len(WALLS))], np.float32)
    kind = rng.integers(4)
    if kind == 0:
        picture *= 0.85 + 0.15 * np.sin(np.arange(size[0], dtype=np.float32) / rng.uniform(5, 20))[:, None]
    elif kind == 1:
        for _ in range(12):
            corner, opposite = rng.integers(0, size, (2, 2)).tolist()
            cv2.rectangle(
                picture, corner, opposite, rng.uniform(20, 240, 3).tolist(), int(rng.choice([-1, 4]))
            )
    return picture


def side_lit(picture: Floats, strength: float, landmarks: Landmarks) -> Floats:
    """Scale sRGB values along x, so that the two armpits differ by the fraction `strength`."""
    right, left = landmarks.right.contour[0][0], landmarks.left.contour[0][0]
    gain = 1 + strength * (np.arange(picture.shape[1], dtype=np.float32) - (left + right) / 2) / (
        left - right
    )
    return picture * (gain / (1 + abs(strength) / 2))[:, None]


def exposed(picture: Floats, rng: np.random.Generator) -> Image:
    """Add sensor noise, which is the same on every tone and so worst on dark skin, and JPEG artefacts."""
    noisy = picture + rng.uniform(1, 4) * rng.standard_normal(picture.shape, np.float32)
    _, jpeg = cv2.imencode(
        ".jpg", noisy.clip(0, 255).round().astype(np.uint8)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 88]
    )
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB), np.uint8)


def _clouds(size: tuple[int, int], grain_px: float, rng: np.random.Generator) -> Floats:
    coarse = rng.standard_normal((round(size[1] / grain_px), round(size[0] / grain_px)), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)
