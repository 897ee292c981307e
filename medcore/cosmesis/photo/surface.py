"""What a view at one pixel a millimetre shows of the skin."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from medcore.cosmesis.photo.pixels import Floats, View, blur, log_colour, sample

SKIN_SPREAD = np.array([0.7, 0.13, 0.2], np.float32)  # of log lightness, redness and yellowness on one torso
RIM_MM = 9  # width of the band that an areola's edge disturbs


@dataclass(frozen=True)
class Surface:
    """A view's log colour, with two maps from 0 to 1.

    `skin` is how like the chest's skin each pixel is. `clear` is 0 on edges known not to be folds.
    """

    view: View
    colour: Floats
    skin_colour: Floats
    skin: Floats
    clear: Floats

    @classmethod
    def of(cls, view: View, contours: Floats) -> Self:
        """Prepare `view`, taking the skin's colour from inside `contours`, (k, 17, 2) in its pixels."""
        colour = log_colour(blur(view.pixels, 0.8))
        skin_colour = np.median(sample(colour, interior(contours)), axis=(0, 1))
        whiten = np.column_stack([np.diag(1 / SKIN_SPREAD), -skin_colour / SKIN_SPREAD])
        unlike = cv2.transform(np.square(cv2.transform(colour, whiten)), np.ones((1, 3)))
        return cls(view, colour, skin_colour, blur(1 / (1 + unlike**2), 1.0), np.ones_like(unlike))

    def with_areola(self, centre: Floats, radius: float) -> Self:
        """Return this surface with an areola counted as skin, and its edge as no fold."""
        point = centre.round().astype(int).tolist()
        skin = cv2.circle(self.skin.copy(), point, round(radius + RIM_MM / 2), 1, cv2.FILLED)
        return replace(
            self, skin=skin, clear=cv2.circle(self.clear.copy(), point, round(radius), 0.2, RIM_MM)
        )


def interior(contours: Floats) -> Floats:
    """Return points spread over the inside of `contours`, (3 * k, 17, 2)."""
    centres = contours.mean(axis=1, keepdims=True)
    return np.concatenate([centres + share * (contours - centres) for share in (0.2, 0.45, 0.7)])
