"""A trained average of calibrated classifiers. Scoring with it needs only NumPy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from medcore.fna.arrays import Floats, Indices
from medcore.fna.confidence import Partitions, Sigmoid
from medcore.fna.hyperspheres import Hyperspheres, rbf_kernel

LEAST_PROBABILITY = 0.001  # a few hundred training cases cannot support more certainty
_BLOCK_ROWS = 256  # keeps a kernel block in the processor's cache


@dataclass(frozen=True)
class Discriminant:
    """A weighted sum of RBF kernels on `support`, or of the features themselves when there is none."""

    weights: Floats
    bias: float
    support: Floats | None = None
    gamma: float = 0.0

    def output(self, rows: Floats) -> Floats:
        """Return the decision value of each row; above zero is the positive class."""
        basis = rows if self.support is None else rbf_kernel(rows, self.support, self.gamma)
        return basis @ self.weights + self.bias


@dataclass(frozen=True)
class Member:
    """One classifier and its calibration."""

    name: str
    classifier: Hyperspheres | Discriminant
    calibration: Sigmoid | Partitions


@dataclass(frozen=True)
class Scaling:
    """Which columns are used, and how they are standardised (after a square root if `root`)."""

    columns: Indices
    root: bool
    centre: Floats
    spread: Floats

    def __call__(self, features: Floats) -> Floats:
        chosen = features[:, self.columns]
        return ((signed_root(chosen) if self.root else chosen) - self.centre) / self.spread


@dataclass(frozen=True)
class Ensemble:
    """Calibrated classifiers, SCH first, on one scaling of the raw features.

    `remoteness_limit` is the `Hyperspheres.remoteness` past which a mass is unlike the training cases.
    """

    scaling: Scaling
    members: tuple[Member, ...]
    remoteness_limit: float

    @property
    def spheres(self) -> Hyperspheres:
        """The SCH member."""
        spheres = self.members[0].classifier
        assert isinstance(spheres, Hyperspheres)
        return spheres

    def views(self, features: Floats) -> Floats:
        """Return each member's probability of the positive class, with shape (n, n_members)."""

        def block_views(rows: Floats) -> Floats:
            return np.column_stack([each.calibration(each.classifier.output(rows)) for each in self.members])

        return in_blocks(block_views, self.scaling(features)).clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)

    def probability(self, features: Floats) -> Floats:
        """Return the members' mean probability (equation 7), with shape (n,)."""
        return self.views(features).mean(axis=1)

    def distances(self, features: Floats) -> Floats:
        """Return (d+, d-), with shape (n, 2)."""
        return in_blocks(self.spheres.distances, self.scaling(features))


def signed_root(values: Floats) -> Floats:
    """Return square roots that keep their sign; they even out the long tails of sizes and areas."""
    return np.sign(values) * np.sqrt(np.abs(values))


def in_blocks(function: Callable[[Floats], Floats], rows: Floats) -> Floats:
    """Apply a row-wise `function` to a few rows at a time."""
    starts = range(0, max(len(rows), 1), _BLOCK_ROWS)
    return np.concatenate([function(rows[start : start + _BLOCK_ROWS]) for start in starts])
