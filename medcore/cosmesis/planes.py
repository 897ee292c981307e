"""Parallel decision planes as plain data: what a trained ordinal model needs in order to grade."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Grade = Literal["excellent", "good", "fair", "poor"]
GRADES: tuple[Grade, ...] = get_args(Grade)  # Harris et al., 1979, from best to worst


@dataclass(frozen=True)
class Planes:
    """A score, ``Σ weight · feature ** power``, and the three cuts that turn it into a Harris grade.

    Attributes
    ----------
    name : str
    weights : dict
        By feature. The first is LBC or pLBC.
    cuts : tuple of 3 floats
        A score on a cut takes the worse grade. With probabilities, the cuts are those of the median grade.
    power : float
    slope, thresholds
        The adjacent-category logistic model of the probabilities, if there is one.
    """

    name: str
    weights: dict[str, float]
    cuts: tuple[float, ...]
    power: float = 1.0
    slope: float | None = None
    thresholds: tuple[float, ...] = ()

    def terms(self, values: Mapping[str, float]) -> dict[str, float]:
        """Return what each feature adds to the score."""
        return {name: weight * values[name] ** self.power for name, weight in self.weights.items()}

    def scores(self, features: ArrayLike) -> NDArray[np.float64]:
        """Return the scores of an array whose last axis follows `weights`."""
        return np.asarray(features, dtype=float) ** self.power @ list(self.weights.values())

    def ranks(self, scores: ArrayLike) -> NDArray[np.intp]:
        """Return each score's position in `GRADES`."""
        # Rounded, so that a sum such as 1.07 + 0.31 lands on the cut and not a hair below it.
        return np.searchsorted(self.cuts, np.asarray(scores).round(9), side="right")

    def probabilities(self, scores: ArrayLike) -> NDArray[np.float64]:
        """Return the four grades' probabilities along a new last axis."""
        if self.slope is None:
            raise ValueError(f"{self.name} gives no probabilities.")
        logits = self.slope * class_logits(scores, self.thresholds)
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)


def class_logits(scores: ArrayLike, thresholds: ArrayLike) -> NDArray[np.float64]:
    """Return logits, along a new last axis, by which neighbouring classes tie at their threshold."""
    offsets = np.concatenate([[0], np.cumsum(thresholds)])
    return np.asarray(scores)[..., None] * np.arange(len(offsets)) - offsets


# LBC in cm with the arms down; scar and colour from 0 to 3. Cardoso, Pinto da Costa and Cardoso, section III.
PUBLISHED_RULE = Planes("Published rule", {"LBC": 0.33, "scar": 1.0, "colour": 0.31}, (1.38, 2.52, 3.92))
