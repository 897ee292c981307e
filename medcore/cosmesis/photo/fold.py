"""Following the skin fold: a shortest path across a strip laid along the contour, held to a smooth shape."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from medcore.cosmesis.landmarks import CONTOUR_POINTS, contour_curve
from medcore.cosmesis.photo.pixels import (
    Floats,
    Image,
    View,
    best_path,
    blur,
    in_frame,
    log_colour,
    normals,
    sample,
    saturate,
)
from medcore.cosmesis.photo.shape import VISIBILITY, Belief

STATIONS_PER_SEGMENT = 4
STRIP_PAD_MM = 14  # context for the filters, beyond the reach of the path
EDGE_MM = 1.3  # scale of the edge filter
HALF_FOLD = 0.003  # peak of local energy, in log lightness per mm, that counts as half a fold
STEEPEST = 0.05  # log lightness per mm; the outline against the wall is clipped to this
SKIN_SPREAD = np.array([0.7, 0.13, 0.2], np.float32)  # of log lightness, redness and yellowness on one torso
TURN_COST = 0.03  # per mm² of sideways step between stations
STRAY_COST = 0.15  # at the edge of the strip


@dataclass(frozen=True)
class Surface:
    """What a view shows of the skin: its log colour, and how like the chest's skin each pixel is, from 0 to 1."""

    view: View
    colour: Floats
    skin: Floats
    skin_colour: Floats

    @classmethod
    def of(cls, view: View, contours: Floats) -> Self:
        """Prepare `view`, taking the skin's colour from inside `contours`, (k, 17, 2) in its pixels."""
        colour = log_colour(blur(view.pixels, 0.8))
        centres = contours.mean(axis=1, keepdims=True)
        inside = np.concatenate([centres + share * (contours - centres) for share in (0.2, 0.4, 0.6)])
        skin_colour = np.median(sample(colour, inside), axis=(0, 1))
        unlike = np.square((colour - skin_colour) / SKIN_SPREAD) @ np.ones(3, np.float32)
        return cls(view, colour, blur(1 / (1 + unlike**2), 1.0), skin_colour)


@dataclass(frozen=True)
class Trace:
    """A fitted shape, and how clearly a fold is seen at each station of its contours, (k, 65) from 0 to 1."""

    belief: Belief
    support: Floats

    @property
    def clarity(self) -> Floats:
        """The mean support of each contour, where a fold is to be expected."""
        weights = np.interp(
            np.linspace(0, 1, self.support.shape[1]), np.linspace(0, 1, CONTOUR_POINTS), VISIBILITY
        )
        return np.average(self.support, axis=1, weights=weights)


def follow(
    surface: Surface, prior: Belief, start: Floats, indices: Floats, reaches_mm: tuple[int, ...]
) -> Trace:
    """Fit the contours `indices`, (k, 17), of `prior` to the fold, from `start`, in ever narrower strips."""
    basis = contour_curve(np.eye(CONTOUR_POINTS), STATIONS_PER_SEGMENT)
    contours, belief = start, prior
    for reach in reaches_mm:
        curves = basis @ contours
        across = outward(curves)
        strength = fold_strength(surface, contours, reach)
        path = best_path(strength - STRAY_COST * np.linspace(-1, 1, 2 * reach + 1) ** 2, TURN_COST)
        support = np.take_along_axis(strength, path[..., None], axis=-1)[..., 0]

        # A fold says where the contour is across itself, and nothing about where a point lies along it.
        rows = np.zeros((*support.shape, len(prior.points), 2))
        for side, index in enumerate(indices):
            rows[side][:, index] = basis[..., None] * across[side, :, None]
        values = (curves * across).sum(axis=-1) + path - reach
        sd = (0.5 + reach / 12) / (support**2 + 0.01)
        belief = prior.given(rows.reshape(support.size, -1), values.ravel(), sd.ravel())
        contours = belief.points[indices]
    return Trace(belief, fold_strength(surface, contours, 2).max(axis=-1))


def outward(curves: Floats) -> Floats:
    """Return unit normals that point out of each breast, (k, n, 2)."""
    return normals(curves) * np.sign(curves[:, -1:, :1] - curves[:, :1, :1])


def fold_strength(surface: Surface, contours: Floats, reach: int) -> Floats:
    """Return the evidence of a fold, from 0 to 1, at each station and offset: (k, 65, 2 * reach + 1)."""
    curves = contour_curve(contours, 3 * STATIONS_PER_SEGMENT)
    offsets = np.arange(-reach - STRIP_PAD_MM, reach + STRIP_PAD_MM + 1)
    grid = curves[:, :, None] + outward(curves)[:, :, None] * offsets[:, None]

    def strip(values: Floats) -> Floats:
        return gaussian_filter1d(np.stack([sample(values, side) for side in grid]), 1.5, axis=1)[:, ::3]

    colour, skin = strip(surface.colour), strip(surface.skin)
    derivative, quadrature, peaks = _filters(len(offsets))
    slopes = STEEPEST * np.tanh(np.moveaxis(colour, -1, 0) @ derivative / STEEPEST)
    # Local energy peaks on a step and in the middle of a crease alike, where a gradient would pick a flank.
    crease = slopes[0] @ quadrature
    energy = np.sqrt(
        slopes[0] ** 2 + np.maximum(crease, -0.3 * crease) ** 2 + 0.2 * (slopes[1:] ** 2).sum(axis=0)
    )
    peak = energy @ peaks
    strength = saturate(peak, HALF_FOLD + 0.1 * energy + 0.5 * peak.max(axis=-1, keepdims=True).clip(0, 0.01))
    # Skin lies inside a breast's contour. Where the wall lies outside, this may be the flank or an arm.
    strength *= np.roll(skin, 5, axis=-1) * (0.6 + 0.4 * np.roll(skin, -5, axis=-1))
    strength *= in_frame(surface.skin.shape, grid[:, ::3])
    return strength[..., STRIP_PAD_MM:-STRIP_PAD_MM]


@cache
def _filters(length: int) -> tuple[Floats, Floats, Floats]:
    identity = np.eye(length)
    derivative = gaussian_filter1d(identity, EDGE_MM, axis=1, order=1, mode="nearest")
    gap = np.arange(length)[:, None] - np.arange(length)
    hilbert = 2 * (gap % 2) / (np.pi * np.where(gap, gap, 1)) * np.exp(-0.5 * (gap / 14) ** 2)
    peaks = gaussian_filter1d(identity, 0.8, axis=1) - gaussian_filter1d(identity, 7, axis=1)
    return derivative, hilbert, peaks
