"""A schematic torso, painted from landmarks: the page's example, and one of the test phantoms."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from medcore.cosmesis.landmarks import (
    Breast,
    Landmarks,
    Point,
    Side,
    as_points,
    contour_curve,
    resample_contour,
)
from medcore.cosmesis.photo.pixels import Floats, Image, blur, distance_to, fill

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Style:
    """How the torso is painted. Darkenings are fractions of the sRGB value."""

    skin: Colour = (214, 170, 140)
    areola: Colour = (0.86, 0.74, 0.74)  # factors on the skin's colour
    areola_cm: float = 1.8  # radius
    nipple: float = 0.15
    crease: float = 0.3  # a line centred on the contour
    shadow: float = 0.15  # cast below the breast
    rim: float = 0.1  # inside the contour, where the breast curves away
    fold_cm: float = 0.2  # standard deviation of the crease's profile
    fold_at_ends: float = 0.3  # share of the fold's depth that is left at the contour's ends
    hollow: float = 0.15  # at the sternal notch
    flank_cm: float = 1.0  # body seen beside the breasts
    arms: bool = True
    neck: bool = True
    ink: Colour | None = (30, 40, 90)  # of the scale mark


@dataclass(frozen=True)
class Example:
    """A drawn photograph, with the landmarks and the scar that it was drawn from."""

    image: Image
    landmarks: Landmarks
    scar: tuple[Point, ...]
    treated: Side


def example() -> Example:
    """Draw the one-click example: a left breast that is a little retracted, tanned and scarred."""
    px_per_cm, size, notch = 20, (1200, 900), (600, 170)
    right = [
        (-15.6, 9),
        (-15.6, 13.5),
        (-16.4, 18),
        (-14.8, 22.4),
        (-10, 24.2),
        (-5, 22.2),
        (-1.4, 17),
        (-0.2, 9),
    ]
    left = [(15.6, 9), (15.4, 13), (15.9, 17), (14.3, 20.9), (9.9, 22.5), (5, 20.8), (1.5, 16.2), (0.2, 9)]
    landmarks = Landmarks(
        notch=(0, 0),
        right=Breast(resample_contour(contour_curve(right)), (-11, 19.6)),
        left=Breast(resample_contour(contour_curve(left)), (11.2, 18)),
        mark=(0, 25),
    ).mapped(lambda points: points * px_per_cm + notch)
    scar = np.array([(9.6, 13.2), (11.6, 13.4), (13.4, 14.4)]) * px_per_cm + notch

    picture = paint(
        landmarks,
        px_per_cm,
        np.full((size[1], size[0], 3), (176, 196, 212), np.float32),
        Style(fold_at_ends=0.2, crease=0.25),
    )
    picture = tinted(picture, fill(picture.shape, landmarks.left.contour), (0.97, 0.92, 0.91), px_per_cm)
    picture = tinted(picture, distance_to(picture.shape, scar) < 0.15 * px_per_cm, (0.95, 0.84, 0.86), 1)
    return Example(picture.round().astype(np.uint8), landmarks, as_points(scar), "left")


def tinted(picture: Floats, mask: NDArray, factors: ArrayLike, softness_px: float) -> Floats:
    """Return `picture` with its channels multiplied by `factors` inside the softened `mask`."""
    return picture * (1 + blur(mask, softness_px)[..., None] * (np.asarray(factors, np.float32) - 1))


def paint(landmarks: Landmarks, px_per_cm: float, background: Floats, style: Style) -> Floats:
    """Paint a torso with flat colour and fold shadows over `background`, (h, w, 3) sRGB from 0 to 255."""
    shape = background.shape
    y, x = np.indices(shape[:2], np.float32)

    def cm_from(point: Point) -> Floats:
        return np.hypot(x - point[0], y - point[1]) / px_per_cm

    body = _body(landmarks, px_per_cm, shape, style)
    shade = 1 - style.hollow * np.exp(-0.5 * (cm_from(landmarks.notch) / 0.8) ** 2)
    skin = np.full(shape, style.skin, np.float32)
    for breast in (landmarks.right, landmarks.left):
        curve = contour_curve(breast.contour)
        inside = fill(shape, curve)
        body |= inside
        distance = distance_to(shape, curve) / px_per_cm
        top = curve[[0, -1], 1].mean()
        lowness = np.clip((y - top) / (curve[:, 1].max() - top), 0, 1).astype(np.float32)
        beside = np.where(inside, style.rim * np.exp(-distance / 1.5), style.shadow * np.exp(-distance / 0.8))
        fold = style.crease * np.exp(-0.5 * (distance / style.fold_cm) ** 2) + beside
        shade *= 1 - fold * (
            style.fold_at_ends * np.clip((y - top) / px_per_cm + 0.5, 0, 1)
            + (1 - style.fold_at_ends) * lowness
        )
        if breast.nipple:
            radius = cm_from(breast.nipple)
            skin = tinted(skin, inside & (radius < style.areola_cm), style.areola, 0.1 * px_per_cm)
            shade *= 1 - style.nipple * blur(radius < 0.5, 0.05 * px_per_cm)
    skin *= shade[..., None]
    if landmarks.mark and style.ink:
        skin[cm_from(landmarks.mark) < 0.35] = style.ink
    cover = blur(body, 0.7)[..., None]
    return cover * skin + (1 - cover) * background


def _body(landmarks: Landmarks, px_per_cm: float, shape: tuple[int, ...], style: Style) -> NDArray[np.bool_]:
    trunk, arms = [], np.zeros(shape[:2], bool)
    for outward, breast in ((-1, landmarks.right), (1, landmarks.left)):
        to_px = np.array([outward, 1]) * px_per_cm
        contour = (np.array(breast.contour) - landmarks.notch) / to_px
        armpit, flank = contour[0], contour[:, 0].max() + style.flank_cm
        neck = [(5.5, -60), (5.5, -5), (7, -3)] if style.neck else [(5, -3)]
        side = [(armpit[0] + style.flank_cm, armpit[1]), (flank, 19), (flank - 1.5, 34), (flank, 90)]
        trunk.append(np.array([*neck, (armpit[0] + 1, 0), *side]) * to_px + landmarks.notch)
        if style.arms:
            arm = [
                (0, -0.5),
                (3.5, 1),
                (6, 5),
                (9, 22),
                (13, 90),
                (7, 90),
                (2.5, 22),
                (0, armpit[1]),
                (-2, 4),
            ]
            arms |= fill(shape, (np.add(arm, (armpit[0], 0))) * to_px + landmarks.notch)
    outline = fill(shape, np.vstack([trunk[0], trunk[1][::-1]])) | arms
    return cv2.medianBlur(outline.astype(np.uint8), 2 * round(px_per_cm) + 1) > 0
