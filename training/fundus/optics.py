"""What other cameras and other eyes do to a picture. Images are float32 RGB in 0-1."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

TEXTURE_PX = 640


@cache
def _texture(grain_px: int) -> np.ndarray:
    noise = np.random.default_rng(grain_px).standard_normal((TEXTURE_PX, TEXTURE_PX), dtype=np.float32)
    smooth = cv2.GaussianBlur(noise, (0, 0), grain_px) if grain_px else noise
    return smooth / smooth.std()


def texture(rng: Generator, size: int, grain_px: int) -> np.ndarray:
    """Return a square of smooth noise with unit spread."""
    x, y = rng.integers(TEXTURE_PX - size, size=2)
    return _texture(grain_px)[y : y + size, x : x + size]


def _blend(image: np.ndarray, colour: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    opacity = cv2.merge([opacity.astype(np.float32)] * 3)
    return image + (np.tile(colour.astype(np.float32), (len(image), 1)) - image) * opacity


def _shade(image: np.ndarray, field: np.ndarray, strength: tuple[float, float, float]) -> np.ndarray:
    return image * cv2.merge([(1 + field * float(amount)).astype(np.float32) for amount in strength])


def tessellate(rng: Generator, image: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Let the choroid's vessels show through, away from the disc."""
    ridges = np.exp(-3 * texture(rng, len(image), int(rng.integers(2, 7))) ** 2) - 0.5
    amount = rng.uniform(0.1, 0.45)
    return _shade(image, ridges * outside, (amount, amount * 0.7, amount * 0.4))


def atrophy(rng: Generator, image: np.ndarray, zone: np.ndarray) -> np.ndarray:
    """Make `zone` pale and mottled, or pigmented; shading keeps the vessels that cross it."""
    mottled = zone * (1 + rng.uniform(0.1, 0.5) * texture(rng, len(image), int(rng.integers(2, 5))))
    amount = rng.uniform(0.15, 0.8) if rng.random() < 0.8 else -rng.uniform(0.1, 0.3)
    return _shade(image, mottled, (amount * rng.uniform(0.1, 0.6), amount, amount * rng.uniform(0.9, 1.5)))


def flare(rng: Generator, image: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """Add a bright crescent or ring where `radius`, in field radii, nears 1."""
    glow = np.clip((radius - rng.uniform(0.55, 0.9)) / rng.uniform(0.08, 0.4), 0, 1)
    if rng.random() < 0.7:
        glow = glow * np.clip(0.4 + texture(rng, len(image), 40), 0, 1)
    colour = np.array([1, rng.uniform(0.6, 1), rng.uniform(0.3, 1)])
    return _blend(image, colour, glow * rng.uniform(0.4, 1))


def spot(rng: Generator, image: np.ndarray) -> np.ndarray:
    """Add a reflection, an exudate or a speck of dust."""
    layer = np.zeros(image.shape[:2], np.float32)
    centre, axes = rng.integers(len(image), size=2).tolist(), rng.integers(2, 13, size=2).tolist()
    cv2.ellipse(layer, centre, axes, rng.uniform(0, 180), 0, 360, (rng.uniform(0.3, 0.9),), -1)
    colour = np.array([1, rng.uniform(0.7, 1), rng.uniform(0.3, 1)]) * (rng.random() < 0.8)
    return _blend(image, colour, cv2.GaussianBlur(layer, (0, 0), rng.uniform(0.7, 3)))


def tone_map(rng: Generator, image: np.ndarray) -> np.ndarray:
    """Flatten or steepen broad contrasts, such as the cup's pallor, and keep the vessels'."""
    coarse = cv2.GaussianBlur(cv2.resize(image, (20, 20), interpolation=cv2.INTER_AREA), (0, 0), 1.2) + 0.03
    gain = np.clip(coarse[6:14, 6:14].mean((0, 1)) / coarse, 0.5, 2) ** rng.uniform(-0.3, 0.7)
    return image * cv2.resize(gain, image.shape[:2])


def camera(rng: Generator, image: np.ndarray, lit: np.ndarray, blur_px: float) -> np.ndarray:
    """Change lighting, haze, colour, focus and noise, and return 8-bit RGB, black outside `lit`."""
    size = len(image)
    if rng.random() < 0.6:
        light = texture(rng, size, 40) * rng.uniform(0.02, 0.16)
        image = _shade(image, light, (1, rng.uniform(0.8, 1.3), rng.uniform(0.7, 1.4)))
    if rng.random() < 0.25:
        veil = np.array(cv2.mean(image, lit)[:3]) * rng.uniform(0.6, 1.1) + rng.uniform(0, 0.25, 3)
        image = _blend(image, veil, rng.uniform(0.15, 0.6) * (1 + 0.15 * texture(rng, size, 40)))
    if rng.random() < 0.4:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.4, blur_px))
    elif rng.random() < 0.4:
        softer = cv2.GaussianBlur(image, (0, 0), rng.uniform(1, 2.5))
        image = image + (image - softer) * rng.uniform(0.3, 1.5)
    if rng.random() < 0.85:
        saturation = rng.uniform(0.55, 1.45)
        mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
        image = cv2.transform(image, mixing + rng.normal(0, 0.05, (3, 3)))
    picture = cv2.convertScaleAbs(cv2.max(image, 0), alpha=255)
    if rng.random() < 0.85:
        gamma = np.exp(rng.normal(0, 0.28) + rng.normal(0, 0.12, 3))
        level = max(*cv2.mean(picture, lit), 25) / 255
        gain = rng.uniform(0.15, 1.0) / level ** gamma[0] * np.exp(rng.normal(0, [0.03, 0.15, 0.3]))
        curves = np.linspace(0, 1, 256)[:, None] ** gamma * gain
        picture = cv2.LUT(picture, (curves.clip(0, 1) * 255).round().astype(np.uint8)[:, None])
    if rng.random() < 0.4:
        noise = cv2.merge([texture(rng, size, 0) for _ in range(3)]) * rng.uniform(0.5, 3.5)
        picture = cv2.add(picture, noise, dtype=cv2.CV_8U)
    if rng.random() < 0.2:
        encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))])[1]
        picture = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return cv2.bitwise_and(picture, picture, mask=lit)
