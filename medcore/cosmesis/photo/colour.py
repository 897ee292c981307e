"""The difference in skin colour between the breasts."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator
from skimage.color import deltaE_ciede2000

from medcore.cosmesis.landmarks import Landmarks, Point, Side, contour_curve, resample_contour
from medcore.cosmesis.photo import shape
from medcore.cosmesis.photo.lighting import side_light
from medcore.cosmesis.photo.pixels import (
    CLIPPED,
    Floats,
    Image,
    Mask,
    View,
    blur,
    check_image,
    check_points,
    distance_to,
    fill,
    grid,
    in_frame,
    sample,
    to_lab,
)
from medcore.cosmesis.photo.surface import Surface
from medcore.errors import InputError

# In ΔE00. The project's own choice: no published scale ties a colour difference to the panel's score.
SCORE_CUTS = (2.0, 5.0, 10.0)
FOLD_MM = 15
AREOLA_MM = 35
SCAR_MM = 6
HIGHLIGHT = 0.06  # log lightness above the surrounding skin
PITCH_MM = 2  # between the points compared
CELL_POINTS = 5  # along one side of a cell of the difference map
MIN_CHROMA = 0.01  # log ratio of channels; below it the picture is grey
MIN_AREA_MM2 = 1500
BIN_WIDTH = 2.0  # of the histograms, in CIELAB units
MIN_WIDTH_PX = 20  # of a breast
TOO_LITTLE_SKIN = "Too little plain skin lies inside the contours to compare. Score the colour by eye."

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class ColourDifference:
    """The treated breast's skin against the other's, under equal light.

    Attributes
    ----------
    delta_e : float
        CIEDE2000 between the two mean colours.
    delta_l, delta_a, delta_b : float
        Treated minus other. Radiotherapy lowers L* and raises a*.
    chi_square, earth_movers : tuple of float
        Distances between the histograms of L*, a* and b*: from 0 to 1, and in CIELAB units.
    side_lighting : float or None
        The share by which light on the treated breast exceeded the other's; None if it could not be told.
    score : int
        The proposed colour score, from 0 to 3.
    notes : tuple of str
        Reasons for caution, for the clinician.
    cells, cell_px
        The difference map: (x, y, ΔE00) at the centres of squares of side `cell_px` on the treated breast.
    """

    delta_e: float
    delta_l: float
    delta_a: float
    delta_b: float
    chi_square: Triple
    earth_movers: Triple
    side_lighting: float | None
    score: int
    notes: tuple[str, ...]
    cells: tuple[Triple, ...]
    cell_px: float


def compare_colour(
    image: Image, landmarks: Landmarks, treated: Side, scars: Sequence[Sequence[Point]] = ()
) -> ColourDifference:
    """Compare each point of the treated breast with the matching point of the other.

    Parameters
    ----------
    image : ndarray of shape (h, w, 3), uint8
        An upright sRGB photograph.
    landmarks : Landmarks
        In the pixels of `image`.
    treated : {"right", "left"}
        The patient's side. It sets the differences' sign, and where the map lies.
    scars : sequence of polylines
        Left out, like the areolas, the folds and highlights, so that a scar is not scored twice.

    Raises
    ------
    InputError
        If too little plain skin is left to compare.
    """
    check_image(image)
    outlines = np.array(
        [resample_contour(contour_curve(b.contour)) for b in (landmarks.right, landmarks.left)]
    )
    check_points(image, outlines.reshape(-1, 2), "The contours")
    if np.ptp(outlines[..., 0], axis=1).min() < MIN_WIDTH_PX:
        raise InputError(TOO_LITTLE_SKIN)
    view = View.nominal(image, outlines, shape.px_per_mm(outlines), margin_mm=130)
    contours, marks = view.to_view(outlines), landmarks.mapped(view.to_view)
    surface = Surface.of(view, contours)
    if np.abs(surface.skin_colour[1:]).max() < MIN_CHROMA:
        raise InputError("The photograph has no colour. Use a colour photograph, or score the colour by eye.")
    plain = _plain_skin(surface, marks, [view.to_view(scar) for scar in scars])

    own, other = contours if treated == "right" else contours[::-1]
    here = grid(own.min(axis=0), own.max(axis=0) + PITCH_MM, PITCH_MM)
    usable = _within(plain & fill(plain.shape, own), here)
    there = np.zeros_like(here)
    if usable.any():
        there[usable] = RBFInterpolator(own, other, smoothing=1e3)(here[usable])
    usable &= _within(plain & fill(plain.shape, other), there)
    if usable.sum() * PITCH_MM**2 < MIN_AREA_MM2:
        raise InputError(TOO_LITTLE_SKIN)

    smooth = blur(view.pixels, 1.0)
    colours = np.stack([sample(smooth, points)[usable] for points in (here, there)])
    light = side_light(surface, np.array(marks.notch), contours)
    gain = light.gain(there[usable], here[usable]) if light else np.ones_like(colours[0])
    notes = []
    if light is None:
        notes.append("No skin shows above or below the breasts, so side lighting could not be corrected.")
    elif not light.consistent:
        notes.append("The chest and the abdomen are lit or coloured differently, so ΔL* is less certain.")
    if (colours.max(axis=-1) >= CLIPPED).mean() > 0.25:
        notes.append("The skin is overexposed, which can hide a difference.")
    # Raising the dimmer side, and not lowering the brighter, burns out both alike.
    lab = to_lab((colours * np.maximum([1 / gain, gain], 1)).clip(max=255))

    means = lab.mean(axis=1)
    delta_e = float(deltaE_ciede2000(*means))
    delta_l, delta_a, delta_b = (means[0] - means[1]).tolist()
    chi_l, chi_a, chi_b = (_chi_square(lab[..., channel]) for channel in range(3))
    emd_l, emd_a, emd_b = np.abs(np.subtract(*np.sort(lab, axis=1))).mean(axis=0).tolist()
    return ColourDifference(
        delta_e=delta_e,
        delta_l=delta_l,
        delta_a=delta_a,
        delta_b=delta_b,
        chi_square=(chi_l, chi_a, chi_b),
        earth_movers=(emd_l, emd_a, emd_b),
        side_lighting=float(gain.mean() - 1) if light else None,
        score=int(np.digitize(delta_e, SCORE_CUTS)),
        notes=tuple(notes),
        cells=_cells(view, here[0, 0], usable, lab),
        cell_px=float(CELL_POINTS * PITCH_MM * view.step.mean()),
    )


def _plain_skin(surface: Surface, marks: Landmarks, scars: list[Floats]) -> Mask:
    size = surface.skin.shape
    light = blur(surface.colour[..., 0], 2)
    plain = np.ones(size, bool)
    inside = np.zeros(size, bool)
    for breast in (marks.right, marks.left):
        curve = contour_curve(breast.contour)
        inside |= fill(size, curve)
        plain &= distance_to(size, curve) > FOLD_MM
        if breast.nipple:
            plain &= distance_to(size, [breast.nipple] * 2) > AREOLA_MM
    for scar in scars:
        plain &= distance_to(size, scar) > SCAR_MM
    plain &= inside
    # An opening removes only what is bright and compact, so pale skin beside a tanned patch stays.
    surroundings = cv2.morphologyEx(np.where(plain, light, light.max()), cv2.MORPH_OPEN, np.ones((41, 41)))
    highlights = plain & (light - surroundings > HIGHLIGHT)
    return plain & (blur(highlights, 2) < 0.1)


def _within(mask: Mask, points: Floats) -> Mask:
    return in_frame(mask.shape, points) & (sample(mask.astype(np.float32), points) > 0.5)


def _chi_square(values: Floats) -> float:
    bins = ((values - values.min()) // BIN_WIDTH).astype(int)
    first, second = (np.bincount(side, minlength=bins.max() + 1) / len(side) for side in bins)
    return float(((first - second) ** 2 / np.maximum(first + second, 1e-12)).sum() / 2)


def _cells(view: View, corner: Floats, usable: Mask, lab: Floats) -> tuple[Triple, ...]:
    cells, member, counts = np.unique(
        np.argwhere(usable)[:, ::-1] // CELL_POINTS, axis=0, return_inverse=True, return_counts=True
    )
    sums = np.zeros((len(cells), 2, 3))
    np.add.at(sums, member, lab.swapaxes(0, 1))
    differences = deltaE_ciede2000(sums[:, 0] / counts[:, None], sums[:, 1] / counts[:, None])
    centres = view.to_photo(corner + (cells * CELL_POINTS + (CELL_POINTS - 1) / 2) * PITCH_MM)
    rows = np.column_stack([centres, differences])[counts > CELL_POINTS**2 / 3]
    return tuple((x, y, difference) for x, y, difference in rows.round(1).tolist())
