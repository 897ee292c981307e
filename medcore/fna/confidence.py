"""Two ways from a classifier's output to a probability: Platt's sigmoid and the paper's partitions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from medcore.fna.arrays import Flags, Floats


@dataclass(frozen=True)
class Sigmoid:
    """Platt scaling, with his softened targets, which keep the slope finite on separable outputs."""

    slope: float
    intercept: float

    @classmethod
    def fit(cls, outputs: Floats, positive: Flags) -> Self:
        """Fit to `outputs`, which should be out of fold."""
        from sklearn.linear_model import LogisticRegression  # only training needs it

        target = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))
        spread = outputs.std() or 1.0
        fitted = LogisticRegression(C=1e6, solver="newton-cholesky").fit(
            np.tile(outputs / spread, 2)[:, None],
            np.repeat([True, False], len(outputs)),
            sample_weight=np.concatenate([target, 1 - target]),
        )
        return cls(float(fitted.coef_[0, 0] / spread), float(fitted.intercept_[0]))

    def __call__(self, outputs: Floats) -> Floats:
        return 0.5 + 0.5 * np.tanh((self.slope * outputs + self.intercept) / 2)


@dataclass(frozen=True)
class Partitions:
    """The share of malignant masses in each band of outputs (section 3), from B_N up to M_N."""

    edges: Floats
    confidence: Floats

    @classmethod
    def fit(cls, outputs: Floats, positive: Flags, per_class: int = 2) -> Self:
        """Cut each class's correctly classified outputs into `per_class` bands with equal counts."""
        cuts = np.arange(1, per_class) / per_class
        sides = outputs[~positive & (outputs <= 0)], outputs[positive & (outputs > 0)]
        benign, malignant = (np.quantile(side, cuts) if len(side) else 0 * cuts for side in sides)
        edges = np.concatenate([benign, [0], malignant])
        bands = np.searchsorted(edges, outputs)
        total = np.bincount(bands, minlength=2 * per_class)
        hits = np.bincount(bands, positive, minlength=2 * per_class)
        return cls(edges, np.divide(hits, total, out=np.full(len(total), 0.5), where=total > 0))

    def __call__(self, outputs: Floats) -> Floats:
        return self.confidence[np.searchsorted(self.edges, outputs)]
