"""Side lighting, estimated from mirrored skin above and below the breasts."""

from dataclasses import dataclass

import numpy as np

from medcore.cosmesis.photo.pixels import CLIPPED, Floats, in_frame, sample
from medcore.cosmesis.photo.surface import Surface

BELOW_NOTCH_MM = 25  # clears the collarbones
BELOW_FOLD_MM = (30, 90)  # clears the breasts' shadows
NEAREST_MIDLINE_MM = 30  # nearer than this, a pair says little about the slope
PITCH_MM = 4
MIN_PAIRS = 60  # about 10 cm² a side
AGREEMENT = 0.0003  # of two slopes, per mm: 6% between the middles of the breasts


@dataclass(frozen=True)
class SideLight:
    """The change of each log sRGB channel per pixel, and whether chest and abdomen agree on it."""

    slope: Floats
    across: Floats  # unit vector toward the patient's left
    consistent: bool

    def gain(self, start: Floats, end: Floats) -> Floats:
        """Return how much more light falls at the points `end` than at `start`, (..., 3)."""
        return np.exp(((end - start) @ self.across)[..., None] * self.slope)


def side_light(surface: Surface, notch: Floats, contours: Floats) -> SideLight | None:
    """Estimate the lighting in a view at 1 mm a pixel; None if too little skin shows outside the breasts."""
    down = contours[:, -4:].mean(axis=(0, 1)) - notch
    down /= np.hypot(*down)
    across = np.array([down[1], -down[0]])
    heights = (contours - notch) @ down
    reach = np.abs((contours[:, 0] - notch) @ across).min()
    offsets = np.arange(NEAREST_MIDLINE_MM, 0.8 * reach, PITCH_MM)

    slopes = []
    for top, bottom in ((BELOW_NOTCH_MM, heights.min() - 5), heights.max() + np.array(BELOW_FOLD_MM)):
        midline = notch + np.arange(top, bottom, PITCH_MM)[:, None, None] * down
        if (slope := _slope(surface, midline, offsets, across)) is not None:
            slopes.append(slope)
    if not slopes:
        return None
    if np.ptp(slopes, axis=0).max() <= AGREEMENT:
        return SideLight(np.mean(slopes, axis=0), across, consistent=True)
    # The radiotherapy field can reach the upper chest. It changes the skin's hue, which light seldom does.
    return SideLight(min(slopes, key=np.ptp), across, consistent=False)


def _slope(surface: Surface, midline: Floats, offsets: Floats, across: Floats) -> Floats | None:
    if len(midline) * len(offsets) < MIN_PAIRS:
        return None
    sides = [midline + sign * offsets[:, None] * across for sign in (-1, 1)]
    on_skin = [in_frame(surface.skin.shape, side) & (sample(surface.skin, side) > 0.6) for side in sides]
    usable = on_skin[0] & on_skin[1]
    right, left = (sample(surface.view.pixels, side)[usable].clip(min=1) for side in sides)
    gaps = np.broadcast_to(2 * offsets, usable.shape)[usable]
    slopes, exposed = np.log(left / right) / gaps[:, None], np.maximum(left, right) < CLIPPED

    measured = np.full(3, np.nan)
    for channel in np.flatnonzero(exposed.sum(axis=0) >= MIN_PAIRS):
        values, weights = slopes[exposed[:, channel], channel], gaps[exposed[:, channel]] ** 2
        low, high = np.quantile(values, [0.2, 0.8], weights=weights, method="inverted_cdf")
        measured[channel] = np.average(values.clip(low, high), weights=weights)
    # A burnt-out channel cannot show the light, so it borrows the others' slope.
    return None if np.isnan(measured).all() else np.where(np.isnan(measured), np.nanmean(measured), measured)
