"""Changes to a photograph: some must leave its CDR alone, others may only make it ungradable."""

import io
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from medcore.fundus.inputs import Square

Alteration = Callable[[np.ndarray, Square], np.ndarray]  # from RGB pixels and the square round their disc


def resized(pixels: np.ndarray, factor: float) -> np.ndarray:
    """Return `pixels` at `factor` times the size."""
    size = (max(round(pixels.shape[1] * factor), 1), max(round(pixels.shape[0] * factor), 1))
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC))


def bordered(pixels: np.ndarray, level: int) -> np.ndarray:
    """Return `pixels` off-centre in a larger frame of one grey level."""
    unit = len(pixels) // 20
    return cv2.copyMakeBorder(
        pixels, unit, 3 * unit, 5 * unit, 2 * unit, cv2.BORDER_CONSTANT, value=[level] * 3
    )


def resaved(pixels: np.ndarray, quality: int) -> np.ndarray:
    """Return `pixels` after a trip through JPEG."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file))


def captioned(pixels: np.ndarray) -> np.ndarray:
    """Return `pixels` with text burnt into two corners."""
    height, marked = len(pixels), pixels.copy()
    for text, row in (("P-001 OD", 0.045), ("2024-03-01", 0.98)):
        cv2.putText(marked, text, (4, int(row * height)), 0, height / 900, (255, 255, 255), 1 + height // 700)
    return marked


def cropped(pixels: np.ndarray, square: Square) -> np.ndarray:
    """Return the part of `square` that lies in `pixels`."""
    left, top = (max(round(centre - square.side / 2), 0) for centre in square[:2])
    return pixels[top : round(square.y + square.side / 2), left : round(square.x + square.side / 2)]


def blurred(pixels: np.ndarray, disc: Square, sigma: float) -> np.ndarray:
    """Return `pixels` out of focus by `sigma` disc diameters."""
    return cv2.GaussianBlur(pixels, (0, 0), sigma * disc.side)


def dimmed(pixels: np.ndarray, disc: Square, level: float) -> np.ndarray:
    """Return `pixels` exposed so that the disc has the grey `level`, with a sensor's noise."""
    gain = level / cv2.cvtColor(cropped(pixels, disc), cv2.COLOR_RGB2GRAY).mean()
    noise = np.random.default_rng(0).standard_normal(pixels.shape, dtype=np.float32)
    return (pixels * np.float32(gain) + noise).clip(0, 255).round().astype(np.uint8)


def cut(pixels: np.ndarray, disc: Square, share: float) -> np.ndarray:
    """Return `pixels` without the top `share` of the disc and all above it."""
    return pixels[round(disc.y + (share - 0.5) * disc.side) :]


def discless(pixels: np.ndarray, disc: Square) -> np.ndarray:
    """Return the wider side of the retina, without the disc."""
    if disc.x > pixels.shape[1] / 2:
        return pixels[:, : max(round(disc.x - 0.7 * disc.side), 1)]
    return pixels[:, min(round(disc.x + 0.7 * disc.side), pixels.shape[1] - 1) :]


def veiled(pixels: np.ndarray, opacity: np.ndarray | float) -> np.ndarray:
    """Return `pixels` behind scattered light, which spares the black surround."""
    veil = (np.float32(opacity) * (pixels[..., 0] > 16))[..., None]
    return (pixels + (np.array([235, 215, 185], np.float32) - pixels) * veil).astype(np.uint8)


def flared(pixels: np.ndarray) -> np.ndarray:
    """Return `pixels` with a bright crescent along the upper left edge of the field."""
    y, x = np.indices(pixels.shape[:2], dtype=np.float32)
    radius = np.hypot(x - 0.54 * pixels.shape[1], y - 0.56 * len(pixels)) / (len(pixels) / 2)
    return veiled(pixels, np.clip((radius - 0.9) / 0.2, 0, 0.95))


def tessellated(pixels: np.ndarray, disc: Square) -> np.ndarray:
    """Return `pixels` with the stripes of a thin, myopic retina round the disc."""
    rows, columns = np.indices(pixels.shape[:2], dtype=np.float32)
    x, y = (columns - disc.x) / disc.side, (rows - disc.y) / disc.side
    stripes = np.sin(22 * x + 4 * np.sin(5 * y)) * np.sin(9 * y + 3 * np.sin(7 * x))
    shade = 1 + 0.25 * stripes * np.clip(np.hypot(x, y) * 8 - 4.5, 0, 1)
    return (pixels * shade[..., None]).clip(0, 255).astype(np.uint8)


HARMLESS: dict[str, Alteration] = {
    "mirrored": lambda pixels, _: pixels[:, ::-1],
    "upside down": lambda pixels, _: pixels[::-1],
    "resized ×0.7": lambda pixels, _: resized(pixels, 0.7),
    "resized ×1.3": lambda pixels, _: resized(pixels, 1.3),
    "black padding": lambda pixels, _: bordered(pixels, 0),
    "white border": lambda pixels, _: bordered(pixels, 255),
    "JPEG quality 75": lambda pixels, _: resaved(pixels, 75),
    "burnt-in text": lambda pixels, _: captioned(pixels),
}
TESTING: dict[str, Alteration] = {
    "tight crop": lambda pixels, disc: cropped(pixels, disc.scaled(1.35)),
    "flare": lambda pixels, _: flared(pixels),
    "haze": lambda pixels, _: veiled(pixels, 0.5),
    "tessellation": tessellated,
}
SPOILING: dict[str, Alteration] = {
    "blurred": lambda pixels, disc: blurred(pixels, disc, 0.06),
    "dark": lambda pixels, disc: dimmed(pixels, disc, 7),
    "small": lambda pixels, disc: resized(pixels, 20 / disc.side),
    "disc cut off": lambda pixels, disc: cut(pixels, disc, 0.25),
    "no disc": discless,
    "greyscale": lambda pixels, _: np.dstack([pixels[..., 1]] * 3),
}
