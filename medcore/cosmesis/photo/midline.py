"""Finding the sternal notch, and a scale mark below it."""

import cv2
import numpy as np

from medcore.cosmesis.landmarks import MARK_CM
from medcore.cosmesis.photo import shape
from medcore.cosmesis.photo.pixels import Floats, blur, grid, in_frame, peak, sample
from medcore.cosmesis.photo.surface import Surface

NOTCH_WINDOW_MM = np.array([70, 110])
HOLLOW_SCALES_MM = (3, 6, 9)
MIN_HOLLOW = 0.02  # depth in log lightness
STERNUM_MM = 40  # below the notch
STERNUM_CREASE = 0.06  # the depth of a crease there that halves the evidence
MARK_WINDOW_MM = np.array([25, 85])  # the true scale is unknown, so the mark's height is too
DOT_SURROUND_MM = 12
MIN_INK = 0.22
NECK_WINDOW_MM = np.array([140, 170])
NECK_WIDTH_MM = (70, 150)
NECK_ROWS = 15  # at its base, which give its middle
NOTCH_BELOW_NECK_MM = 30
NECK_SD_MM = (5, 18)  # of the notch, given the base of the neck


def given_neck(surface: Surface, belief: shape.Belief) -> shape.Belief:
    """Update `belief` on the base of the neck, where that stands out against the background."""
    centre = belief.points[shape.NOTCH]
    points = grid(centre - NECK_WINDOW_MM, centre + NECK_WINDOW_MM * (1, 0.3), 1)
    skin = (sample(surface.skin, points) > 0.5) | ~in_frame(surface.skin.shape, points)
    middle = NECK_WINDOW_MM[0]
    left, right = (
        np.cumprod(half, axis=1).sum(axis=1) for half in (skin[:, :middle][:, ::-1], skin[:, middle:])
    )
    narrow = (
        (left + right > NECK_WIDTH_MM[0])
        & (left + right < NECK_WIDTH_MM[1])
        & (np.maximum(left, right) < middle)
    )
    rows = np.flatnonzero(narrow)[-NECK_ROWS:]
    if len(rows) < NECK_ROWS:
        return belief
    notch = points[rows[-1], middle] + (np.median((right - left)[rows]) / 2, NOTCH_BELOW_NECK_MM)
    if belief.surprise(shape.NOTCH, notch, slack=(10, 25)) > shape.IMPLAUSIBLE:
        return belief
    return belief.given_points([shape.NOTCH], notch, NECK_SD_MM)


def find_notch(surface: Surface, belief: shape.Belief) -> Floats | None:
    """Find an ink dot or the hollow between the collarbones, near where the breasts' shape puts the notch."""
    centre = belief.points[shape.NOTCH]
    points = grid(centre - NOTCH_WINDOW_MM, centre + NOTCH_WINDOW_MM, 1)
    likely = np.exp(-belief.surprise(shape.NOTCH, points, slack=(3, 8)) / 8)
    light = sample(surface.colour, points)[..., 0]
    flat_below = _flat_below(light)
    ink = _ink(surface, points) * flat_below * (likely > 0.2)
    if ink.max() > MIN_INK:
        return peak(ink, points)[0]

    hollow = (
        np.max([_hollow(blur(light, scale), 3 * scale) for scale in HOLLOW_SCALES_MM], axis=0) * flat_below
    )
    on_skin = blur(sample(surface.skin, points) * in_frame(surface.skin.shape, points), 8) > 0.8
    point, pixel = peak(np.sqrt(hollow) * on_skin * likely, points)
    return point if hollow[pixel] * on_skin[pixel] > MIN_HOLLOW else None


def find_mark(surface: Surface, points: Floats) -> Floats | None:
    """Find an ink dot or a sticker on the midline of the shape `points`, about 25 cm below its notch."""
    down = points[shape.CONTOURS[:, -5:]].mean(axis=(0, 1)) - points[shape.NOTCH]
    centre = points[shape.NOTCH] + 10 * MARK_CM * down / np.hypot(*down)
    window = grid(centre - MARK_WINDOW_MM, centre + MARK_WINDOW_MM, 1)
    ink = _ink(surface, window)
    return peak(ink, window)[0] if ink.max() > MIN_INK else None


def _flat_below(light: Floats) -> Floats:
    # Below the notch lies the flat of the sternum; below the top of the cleavage, more cleavage.
    creases = cv2.morphologyEx(blur(light, 2), cv2.MORPH_BLACKHAT, np.ones((1, 41)))
    depth = cv2.blur(cv2.dilate(creases, np.ones((1, 21))), (1, 30))[STERNUM_MM:]
    return np.pad(1 / (1 + (depth / STERNUM_CREASE) ** 4), ((0, STERNUM_MM), (0, 0)))


def _hollow(light: Floats, reach: int) -> Floats:
    # Across the body a hollow is a dip. Down it, light from above leaves a dark half over a bright one.
    padded = cv2.copyMakeBorder(light, 0, 0, reach, reach, cv2.BORDER_REPLICATE)
    left, right = padded[:, : -2 * reach] - light, padded[:, 2 * reach :] - light
    dip = (left + right) / 2
    dip = np.sign(dip) * np.maximum(np.abs(dip) - np.abs(left - right) / 4, 0)

    def at(rows: int) -> Floats:
        return dip[np.clip(np.arange(len(dip)) + rows, 0, len(dip) - 1)]

    even = np.maximum(dip - np.maximum(at(-reach), at(reach)).clip(min=0), 0)
    odd = np.maximum(np.minimum(at(-reach // 2), -at(reach // 2)), 0)
    return even + 2 * odd


def _ink(surface: Surface, points: Floats) -> Floats:
    angles = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    ring = [points + DOT_SURROUND_MM * np.array([np.cos(angle), np.sin(angle)]) for angle in angles]
    change = sample(surface.colour, points) - np.stack([sample(surface.colour, around) for around in ring])
    lighter, redder, yellower = np.moveaxis(change, -1, 0)
    # A mole or the navel is darker than the skin around it, and no greyer; ink and stickers leave that line.
    greyer = np.maximum(-redder, 0) + np.maximum(-yellower, 0)
    ink = np.minimum(np.abs(lighter), 0.1 + 3 * greyer) + greyer + np.maximum(-lighter - 0.7, 0)
    ink += np.maximum(np.maximum(redder, yellower) - 0.4, 0)
    skin_around = np.median([sample(surface.skin, around) for around in ring], axis=0) > 0.5
    return blur(np.sort(ink, axis=0)[1] * skin_around * in_frame(surface.skin.shape, points), 1.5)
