"""Superpixels classified by linear SVMs, smoothed, and fitted with an ellipse."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from medcore.fundus.geometry import Points, trace
from medcore.fundus.superpixel.ellipse import bounding_box, convex_hull, deform, fit_ellipse
from medcore.fundus.superpixel.features import (
    Features,
    Labels,
    Pixels,
    Window,
    cup_features,
    disc_features,
    superpixels,
)

WEIGHTS = Path(__file__).parents[1] / "weights" / "superpixel.npz"
DISC_WINDOW = 1.8  # disc diameters across the crop
# The decision map is the mean over these superpixel counts, so that no one grid leaves its steps in it.
COUNTS = (130, 200, 340)
_MEAN_FILTER = (9, 9)  # pixels of the decision map: about one superpixel

Weights = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Classifiers:
    """The linear SVMs' weights, each with its intercept last."""

    disc: Weights
    cup: Weights


@dataclass(frozen=True, eq=False)
class Stage:
    """One structure's way from crop to ellipse. `ellipse` is in the photograph's pixels."""

    window: Window
    crop: Pixels
    labels: Labels
    decisions: NDArray[np.float32]
    ellipse: Points | None


@dataclass(frozen=True, eq=False)
class Stages:
    """The disc's stage and, if a disc was found, the cup's."""

    disc_stage: Stage
    cup_stage: Stage | None

    @property
    def disc(self) -> Points | None:
        """The disc's outline, or None if none was found."""
        return self.disc_stage.ellipse

    @property
    def cup(self) -> Points | None:
        """The cup's outline, or None if none was found."""
        return self.cup_stage.ellipse if self.cup_stage else None


@cache
def shipped_classifiers() -> Classifiers:
    """Return the classifiers that ship with the package."""
    with np.load(WEIGHTS) as weights:
        return Classifiers(weights["disc"], weights["cup"])


def segment(
    pixels: Pixels, position: tuple[float, float, float], classifiers: Classifiers | None = None
) -> Stages:
    """Outline disc and cup by superpixel classification (Kezia's restatement of Cheng et al., 2013).

    Parameters
    ----------
    pixels : (H, W, 3) ndarray of uint8
        An RGB photograph.
    position : (float, float, float)
        The disc's rough centre x, y and diameter, in pixels.
    classifiers : Classifiers, optional
        By default, the shipped ones.
    """
    classifiers = classifiers or shipped_classifiers()
    x, y, diameter = position
    # Equalised histograms depend on how much of the crop is disc, so the crop follows the first outline.
    for counts in (COUNTS[1:2], COUNTS):
        window = Window(x, y, DISC_WINDOW * diameter, DISC_WINDOW * diameter)
        disc = _classify(pixels, window, disc_features, classifiers.disc, counts)
        if disc.ellipse is None:
            return Stages(disc, None)
        outline = deform(pixels, deform(pixels, disc.ellipse))
        box = bounding_box(outline)
        x, y, diameter = box.x, box.y, (box.width + box.height) / 2
    cup = _classify(pixels, box, cup_features, classifiers.cup, COUNTS)
    return Stages(replace(disc, ellipse=outline), cup)


def _classify(
    pixels: Pixels,
    window: Window,
    features: Callable[[Pixels, Labels], Features],
    weights: Weights,
    counts: tuple[int, ...],
) -> Stage:
    crop = window.crop(pixels)
    grids = [superpixels(crop, count) for count in counts]
    maps = [(features(crop, labels) @ weights[:-1] + weights[-1])[labels] for labels in grids]
    decisions = cv2.blur(np.mean(maps, axis=0), _MEAN_FILTER).astype(np.float32)
    boundary = trace(decisions, 0)
    ellipse = None if boundary is None else window.to_photograph(fit_ellipse(convex_hull(boundary)))
    return Stage(window, crop, grids[len(grids) // 2], decisions, ellipse)
