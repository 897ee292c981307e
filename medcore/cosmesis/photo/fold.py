"""Following the skin fold: a shortest path across a strip laid along the contour, held to a smooth shape."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from medcore.cosmesis.landmarks import CONTOUR_POINTS, contour_curve
from medcore.cosmesis.photo.pixels import Floats, best_path, in_frame, normals, sample, saturate
from medcore.cosmesis.photo.shape import VISIBILITY, Belief
from medcore.cosmesis.photo.surface import Surface

STATIONS_PER_SEGMENT = 4
STATIONS = np.linspace(0, CONTOUR_POINTS - 1, (CONTOUR_POINTS - 1) * STATIONS_PER_SEGMENT + 1)
EXPECTED = np.interp(STATIONS, np.arange(CONTOUR_POINTS), VISIBILITY)
UNDERSIDE = np.interp(STATIONS, [4, 6, 13, 15], [0, 1, 1, 0])
MAY_BE_OUTLINE = np.interp(STATIONS, [2, 5], [0.2, 1])  # near the armpit, the shoulder lies beyond the breast
TRUST_OUTLINE = 0.6  # of a narrow pass: a breast that overhangs the flank is seen against the wall
SAMPLES_PER_STATION = 3
STRIP_PAD_MM = 14  # context for the filters, beyond the reach of the path
EDGE_MM = 1.3  # scale of the edge filter
SURROUND_MM = 7.0  # scale over which a peak of energy must stand out
HALF_FOLD = 0.002  # peak of local energy, in log lightness per mm, that counts as half a fold
STEEPEST = 0.05  # log lightness per mm; the outline against the wall is clipped to this
OUTLINE_STEP = np.array([0.45, 0.1, 0.15])  # change of log colour across an edge that no fold makes
TURN_COST = 0.015  # per mm² of sideways step between stations
STRAY_COST = 0.1  # at the edge of the strip
OFF_BODY_COST = 0.4


@dataclass(frozen=True)
class Pass:
    """One search for the fold, `reach_mm` to either side of the contour found so far.

    Beside the breast, the flank and the arm make stronger edges than the fold does. A wide pass
    therefore gives the body's `outline` little weight, and the first ones look at the underside only.
    """

    reach_mm: int
    outline: float = 0.1
    underside_only: bool = False


@dataclass(frozen=True)
class Trace:
    """A fitted shape, and how clearly a fold is seen at each station of its contours, (k, 65) from 0 to 1."""

    belief: Belief
    support: Floats

    @property
    def clarity(self) -> Floats:
        """The mean support of each contour, where a fold is to be expected."""
        return np.average(self.support, axis=1, weights=EXPECTED)


def follow(
    surface: Surface, prior: Belief, start: Floats, indices: NDArray, passes: tuple[Pass, ...]
) -> Trace:
    """Fit the contours `indices`, (k, 17), of `prior` to the fold, beginning from the contours `start`."""
    basis = contour_curve(np.eye(CONTOUR_POINTS), STATIONS_PER_SEGMENT)
    contours, belief = start, prior
    for step in passes:
        curves, reach = basis @ contours, step.reach_mm
        across = outward(curves)
        strength = _strength(surface, contours, step)
        path = best_path(strength - STRAY_COST * np.linspace(-1, 1, 2 * reach + 1) ** 2, TURN_COST)
        support = np.take_along_axis(strength, path[..., None], axis=-1)[..., 0]
        # Where the contour has left the body, any way back onto skin is worth following.
        support = np.maximum(support, -strength[..., reach] * (support >= 0)).clip(min=0)

        # A fold says where the contour is across itself, and nothing about where a point lies along it.
        rows = np.zeros((*support.shape, len(prior.points), 2))
        for side, index in enumerate(indices):
            rows[side][:, index] = basis[..., None] * across[side, :, None]
        values = (curves * across).sum(axis=-1) + path - reach
        sd = (0.25 + reach / 20) / (support**2 + 0.0005)
        belief = prior.given(rows.reshape(support.size, -1), values.ravel(), sd.ravel())
        contours = belief.points[indices]
    # Once the contour is in place, a fold counts even where an areola touches it.
    surface = replace(surface, clear=np.ones_like(surface.clear))
    return Trace(belief, _strength(surface, contours, Pass(2, TRUST_OUTLINE)).max(axis=-1).clip(min=0))


def outward(curves: Floats) -> Floats:
    """Return unit normals that point out of each breast, (k, n, 2)."""
    return normals(curves) * np.sign(curves[:, -1:, :1] - curves[:, :1, :1])


def local_energy(colour: Floats) -> tuple[Floats, Floats]:
    """Return the edge energy of log colour profiles, (..., offsets, 3), and its peaks' prominence.

    Local energy peaks on a step and in the middle of a crease alike, where a gradient would pick a flank.
    """
    derivative, quadrature, peaks = _filters(colour.shape[-2])
    slopes = STEEPEST * np.tanh(np.moveaxis(colour, -1, 0) @ derivative / STEEPEST)
    crease = slopes[0] @ quadrature
    dark_crease = np.maximum(crease, -0.3 * crease)
    energy = np.sqrt(slopes[0] ** 2 + dark_crease**2 + 0.2 * (slopes[1:] ** 2).sum(axis=0))
    return energy, energy @ peaks


def _strength(surface: Surface, contours: Floats, step: Pass) -> Floats:
    # The evidence of a fold at each station and offset: up to 1, and negative off the body.
    curves = contour_curve(contours, SAMPLES_PER_STATION * STATIONS_PER_SEGMENT)
    offsets = np.arange(-step.reach_mm - STRIP_PAD_MM, step.reach_mm + STRIP_PAD_MM + 1)
    points = curves[:, :, None] + outward(curves)[:, :, None] * offsets[:, None]

    def strip(values: Floats) -> Floats:
        profiles = np.stack([sample(values, side) for side in points])
        return gaussian_filter1d(profiles, SAMPLES_PER_STATION / 2, axis=1)[:, ::SAMPLES_PER_STATION]

    colour, skin = strip(surface.colour), strip(surface.skin)
    energy, peak = local_energy(colour)
    # The strongest edge of a profile raises the bar for its neighbours, so a crease beats its own flanks.
    strength = saturate(peak, HALF_FOLD + 0.1 * energy + 0.5 * peak.max(axis=-1, keepdims=True).clip(0, 0.01))
    strength *= np.roll(skin, 5, axis=-1) * strip(surface.clear)  # skin lies inside a breast's contour
    strength *= in_frame(surface.skin.shape, points[:, ::SAMPLES_PER_STATION])

    beyond = np.roll(colour, -10, axis=-2) - surface.skin_colour
    skin_beyond = 1 / (1 + np.square(beyond / OUTLINE_STEP).sum(axis=-1) ** 2)
    outline = step.outline * MAY_BE_OUTLINE[:, None]
    strength *= outline + (1 - outline) * skin_beyond
    if step.underside_only:
        strength *= UNDERSIDE[:, None]
    strength -= OFF_BODY_COST * (1 - skin.clip(0, 0.3) / 0.3) * (1 - np.roll(skin, 5, axis=-1))
    return strength[..., STRIP_PAD_MM:-STRIP_PAD_MM]


@cache
def _filters(length: int) -> tuple[Floats, Floats, Floats]:
    identity = np.eye(length)
    derivative = gaussian_filter1d(identity, EDGE_MM, axis=1, order=1, mode="nearest")
    gap = np.arange(length)[:, None] - np.arange(length)
    hilbert = 2 * (gap % 2) / (np.pi * np.where(gap, gap, 1)) * np.exp(-0.5 * (gap / STRIP_PAD_MM) ** 2)
    peaks = gaussian_filter1d(identity, 0.8, axis=1) - gaussian_filter1d(identity, SURROUND_MM, axis=1)
    return derivative, hilbert, peaks
