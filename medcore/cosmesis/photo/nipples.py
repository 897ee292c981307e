"""Finding a nipple: the centre of a disc that is darker or redder than the skin around it."""

from dataclasses import dataclass

import cv2
import numpy as np

from medcore.cosmesis.landmarks import contour_curve
from medcore.cosmesis.photo import shape
from medcore.cosmesis.photo.pixels import Floats, blur, distance_to, fill, gradient, grid, peak, sample
from medcore.cosmesis.photo.surface import Surface

PITCH_MM = 2
AREOLA_RADII_MM = np.array([9, 11, 13, 15, 17, 19, 21, 23, 25, 28, 31, 34])
NIPPLE_RADII_MM = (4, 6)
RAYS = 24
HALF_RIM = (0.0045, 0.004)  # change of log lightness, and of redness, per mm that counts as half a rim
SIDEWAYS_COST = 0.8  # of a vote along the circle, so that the straight edge of a shadow scores nothing
NIPPLE_WEIGHT = 0.25  # against the areola's: a mole looks just like a nipple
MIN_CLARITY = 0.25
SURPRISE_COST = 0.008


@dataclass(frozen=True)
class Nipple:
    """A nipple's position, its areola's radius, and its clarity: 1 for a sharp disc, 0 for plain skin."""

    point: Floats
    radius: float
    clarity: float


def find_nipple(surface: Surface, belief: shape.Belief, side: int) -> Nipple | None:
    """Find the likeliest nipple inside the right (0) or the left (1) contour of `belief`."""
    curve = contour_curve(belief.points[shape.CONTOURS[side]])
    low = curve.min(axis=0) - 10
    points = grid(low, curve.max(axis=0) + 10, PITCH_MM)
    outline = (curve - low) / PITCH_MM
    inside, depth = fill(points.shape, outline), PITCH_MM * distance_to(points.shape, outline)
    # The fold is itself dark and curved, so it must not vote.
    seen = (inside * np.clip((depth - 2) / 4, 0, 1)).astype(np.float32)
    colour = sample(surface.colour, points)
    votes, votes_without_moles = _rim_votes(colour, seen), _rim_votes(cv2.medianBlur(colour, 5), seen)

    areolas = np.array([_ring(votes_without_moles, radius / PITCH_MM) for radius in AREOLA_RADII_MM])
    nipples = np.max([_ring(votes, radius / PITCH_MM) for radius in NIPPLE_RADII_MM], axis=0)
    clarity = areolas.max(axis=0) + NIPPLE_WEIGHT * nipples
    score = clarity * (inside | (depth < 6))
    score -= SURPRISE_COST * belief.surprise(shape.NIPPLES[side], points, slack=8)
    point, pixel = peak(score, points)
    if clarity[pixel] < MIN_CLARITY:
        return None
    return Nipple(point, float(AREOLA_RADII_MM[areolas[:, *pixel].argmax()]), float(clarity[pixel]))


def _rim_votes(colour: Floats, seen: Floats) -> Floats:
    # Vectors of length up to 1 that point away from pigment, and where they can be seen: (3, h, w).
    votes = np.zeros((2, *seen.shape), np.float32)
    for pigment, half in zip((-colour[..., 0], colour[..., 1]), HALF_RIM, strict=True):
        slopes = -np.stack(gradient(blur(pigment, 0.7))) / PITCH_MM
        # Take off the breast's own shading, estimated where the skin is smooth.
        smooth = seen / (1 + (np.hypot(*slopes) / half) ** 2)
        slopes -= np.stack([blur(slope * smooth, 4) for slope in slopes]) / (blur(smooth, 4) + 1e-3)
        # Hue is noisy on dark skin, and then counts for less.
        noise = np.median(np.hypot(*slopes))
        votes += slopes / half / (1 + (noise / half) ** 2)
    return np.stack([*(votes * seen / (np.hypot(*votes) + 2)), seen])


def _ring(votes: Floats, radius: float) -> Floats:
    # The mean outward vote round a circle, over the part that the contour does not cut off.
    height, width = votes.shape[1:]
    pad = int(radius) + 1
    padded = np.pad(votes, ((0, 0), (pad, pad), (pad, pad)))
    angles = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
    offsets = np.round(radius * np.column_stack([np.cos(angles), np.sin(angles)])).astype(int)
    total, seen = np.zeros((2, height, width), np.float32)
    for x, y in offsets.tolist():
        vote_x, vote_y, visible = padded[:, pad + y : pad + y + height, pad + x : pad + x + width]
        length = (x * x + y * y) ** 0.5
        total += (
            x / length * vote_x
            + y / length * vote_y
            - SIDEWAYS_COST * np.abs(x / length * vote_y - y / length * vote_x)
        )
        seen += visible
    return total / (0.75 * np.maximum(seen, 0.35 * RAYS) + 0.25 * RAYS)
