"""Round things on the skin: areolas, the hollow of the sternal notch, and ink or sticker marks."""

from dataclasses import dataclass

import cv2
import numpy as np

from medcore.cosmesis.landmarks import contour_curve
from medcore.cosmesis.photo import shape
from medcore.cosmesis.photo.fold import Surface
from medcore.cosmesis.photo.pixels import Floats, blur, distance_to, fill, gradient, sample, saturate
from medcore.cosmesis.photo.shape import Belief

AREOLA_RADII_MM = (9, 11, 13, 15, 17, 19, 21, 24, 27, 30, 34)
NIPPLE_RADII_MM = (4, 6)
RAYS = 24
HALF_RIM = 0.006  # change of log colour per mm that counts as half a rim


@dataclass(frozen=True)
class Spot:
    """Where something was found, and how clearly."""

    point: Floats
    clarity: float


def find_nipple(surface: Surface, belief: Belief, side: int) -> Spot:
    """Find the centre of the darker or redder disc inside one breast; clarity runs from 0 to about 1."""
    curve = contour_curve(belief.points[shape.CONTOURS[side]])
    low = curve.min(axis=0) - 10
    grid = _grid(low, curve.max(axis=0) + 10, 2)
    colour = sample(blur(surface.colour, 1.0), grid)
    outline = (curve - low) / 2
    inside, depth = fill(grid.shape, outline), 2 * distance_to(grid.shape, outline)
    # The fold is itself dark and curved, so it must not vote.
    votes = _rim_field(colour) * (inside * np.clip((depth - 2) / 5, 0, 1)).astype(np.float32)
    areola = np.max([_ring(votes, radius / 2) for radius in AREOLA_RADII_MM], axis=0)
    nipple = np.max([_ring(votes, radius / 2) for radius in NIPPLE_RADII_MM], axis=0)
    clarity = areola + 0.4 * nipple
    score = clarity * (inside | (depth < 4)) - 0.012 * belief.surprise(shape.NIPPLES[side], grid, slack=8)
    return _peak(score, clarity, grid)


def find_notch(surface: Surface, belief: Belief) -> Spot:
    """Find the hollow between the collarbones near where the breasts' shape puts it."""
    centre = belief.points[shape.NOTCH]
    grid = _grid(centre - (60, 90), centre + (60, 90), 1)
    light, skin = sample(surface.colour, grid)[..., 0], sample(surface.skin, grid)
    clarity = np.zeros_like(light)
    for sigma in (3, 6):
        # Across the body a hollow is a dip. Down it, light from above leaves a dark and a bright half.
        dip = sigma**2 * gradient(gradient(blur(light, sigma))[0])[0]
        along = gradient(dip)[1]
        clarity = np.maximum(clarity, np.hypot(np.maximum(dip, 0), 1.5 * sigma * np.maximum(-along, 0)))
    clarity *= blur(skin, 8) > 0.7
    surprise = belief.surprise(shape.NOTCH, grid, slack=4)
    return _peak(clarity * np.exp(-surprise / 8), clarity, grid)


def find_mark(surface: Surface, expected: Floats, spread: tuple[float, float]) -> Spot:
    """Find a small dot within `spread` of `expected`; clarity is its contrast where it is no colour of skin."""
    grid = _grid(expected - spread - 15, expected + spread + 15, 1)
    colour = sample(surface.colour, grid)
    centre = blur(colour, 1.0)
    angles = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    around = np.stack([sample(surface.colour, grid + 11 * np.array([np.cos(a), np.sin(a)])) for a in angles])
    change = centre - around
    # A mole or the navel is darker and no bluer than the skin around it.
    darker = np.clip(-change[..., 0], 0, 0.7)
    unexplained = np.abs(change[..., 0] + darker) + np.maximum(-change[..., 1:], 0).sum(axis=-1)
    unexplained += np.maximum(change[..., 1] - 0.3 - darker / 2, 0)
    clarity = np.sort(unexplained, axis=0)[1] * (np.abs(grid - expected) <= spread).all(axis=-1)
    clarity = blur(clarity * (blur(sample(surface.skin, grid), 12) > 0.5), 2)
    return _peak(clarity, clarity, grid)


def _grid(low: Floats, high: Floats, step: float) -> Floats:
    return np.dstack(np.meshgrid(np.arange(low[0], high[0], step), np.arange(low[1], high[1], step)))


def _rim_field(colour: Floats) -> Floats:
    # Gradients that point away from pigment, (2, h, w).
    pigment = -colour[..., 0] + 1.5 * colour[..., 1]
    slopes = -np.stack(gradient(pigment - blur(pigment, 12))) / 2
    size = np.hypot(*slopes)
    return slopes / (size + HALF_RIM)


def _ring(votes: Floats, radius: float) -> Floats:
    # The mean outward vote round a circle, less its spread: a straight edge or one bright arc scores nothing.
    height, width = votes.shape[1:]
    pad = int(radius) + 1
    padded = np.pad(votes, ((0, 0), (pad, pad), (pad, pad)))
    angles = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
    offsets = np.round(radius * np.column_stack([np.cos(angles), np.sin(angles)])).astype(int)
    total = np.zeros((height, width), np.float32)
    for x, y in offsets.tolist():
        window = padded[:, pad + y : pad + y + height, pad + x : pad + x + width]
        vote = (x * window[0] + y * window[1]) / (x * x + y * y) ** 0.5
        total += vote
    return total / RAYS


def _peak(score: Floats, clarity: Floats, grid: Floats) -> Spot:
    y, x = np.unravel_index(score.argmax(), score.shape)
    near = np.s_[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3]
    weights = np.maximum(score[near] - np.median(score[near]), 0) + 1e-9
    return Spot(np.average(grid[near].reshape(-1, 2), axis=0, weights=weights.ravel()), float(clarity[y, x]))
