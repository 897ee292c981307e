"""Outlines painted on the photograph, for reports, thumbnails and the method's stages."""

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from medcore import palette
from medcore.fundus.geometry import resample
from medcore.fundus.result import EyeResult

DISC_COLOUR, CUP_COLOUR = palette.SKY, "#FFFFFF"  # the cup is also dashed
CLOSE_UP = 1.7  # disc diameters across a close-up
_DASHES = 24


def overlay(pixels: np.ndarray, result: EyeResult, side: int, *, whole: bool = False) -> np.ndarray:
    """Return a `side` × `side` RGB close-up of the disc with its outlines.

    `pixels` may be a reduced copy of the photograph. An ungradable photograph is shown whole.
    """
    disc, cup = (np.reshape(outline, (-1, 2)) for outline in (result.disc, result.cup))
    if whole or not result.graded:
        centre, span = np.divide(result.size, 2), max(result.size)
    else:
        centre, span = (disc.min(axis=0) + disc.max(axis=0)) / 2, CLOSE_UP * np.ptp(disc, axis=0).max()
    corner, zoom = centre - span / 2, side / span
    picture = _cut(pixels, corner, zoom, result.size[0] / pixels.shape[1], side)
    return paint(picture, (disc - corner) * zoom, (cup - corner) * zoom, side // (600 if whole else 300) or 1)


def paint(picture: np.ndarray, disc: ArrayLike, cup: ArrayLike, width: int = 1) -> np.ndarray:
    """Return a copy of an RGB `picture` with outlines in its own pixels; either may be empty."""
    picture = picture.copy()
    for outline, colour, dashed in ((disc, DISC_COLOUR, False), (cup, CUP_COLOUR, True)):
        if np.size(outline):
            ring = np.round((resample(outline, _DASHES * 6) - 0.5) * 16).astype(np.int32)
            strokes = [dash[:5] for dash in np.split(ring, _DASHES)] if dashed else [ring]
            for ink, thickness in ((palette.INK, width + 1), (colour, width)):
                cv2.polylines(picture, strokes, not dashed, ImageColor.getrgb(ink), thickness, cv2.LINE_AA, 4)
    return picture


def _cut(pixels: np.ndarray, corner: np.ndarray, zoom: float, reduction: float, side: int) -> np.ndarray:
    step = zoom * reduction
    while step < 0.5 and min(pixels.shape[:2]) > 1:
        pixels, step = cv2.resize(pixels, None, fx=0.5, fy=0.5), step * 2
    shift = (step - 1) / 2 - corner * zoom
    return cv2.warpAffine(
        pixels, np.column_stack([np.eye(2) * step, shift]), (side, side), flags=cv2.INTER_CUBIC
    )
