"""Linear support vector machines for ordered classes.

Cardoso, Pinto da Costa and Cardoso, "SVMs applied to objective aesthetic evaluation of conservative breast
cancer treatment", after the fixed-margin model of Shashua and Levin (2002).
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from medcore.cosmesis.hinge import Array, minimise_hinge
from medcore.cosmesis.planes import class_logits

SLOPE_RANGE = (1e-3, 5.0)  # log-odds per margin; the cap keeps separable data from giving certainty


class _OrderedClassifier(ClassifierMixin, BaseEstimator):
    C: float

    def _ranks(self, X: ArrayLike, y: ArrayLike) -> tuple[Array, NDArray[np.intp]]:
        features, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        if not self.C > 0:
            raise ValueError(f"C must be positive, got {self.C}.")
        self.classes_, ranks = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("At least 2 classes are needed, got 1 class.")
        return features, ranks

    def _features(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # scikit-learn's test classes have no order
        return tags


class OrdinalSVM(_OrderedClassifier):
    """The fixed-margin ordinal SVM: one weighted sum, cut by a threshold between neighbouring classes.

    Classes are ordered as their labels sort. Thresholds are constrained to rise, which the paper's
    programme leaves to chance; where they rise anyway, the solutions are the same.

    Parameters
    ----------
    C : float
        Cost of a unit of slack.
    positive : bool
        Keep every weight ≥ 0, so that a larger feature never gives a lower class.
    balance : float
        Each class's cost is multiplied by its rarity to this power: 0 leaves costs alone, 1 balances them.
    adjacent : bool
        Whether a threshold answers only to the two classes beside it, as in the paper, or to all.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
    thresholds_ : ndarray of shape (n_classes - 1,)
    slope_ : float
        Log-odds of a class against the one below it, per unit of score past their threshold.
    """

    def __init__(
        self, C: float = 1.0, *, positive: bool = False, balance: float = 0.0, adjacent: bool = True
    ):
        self.C = C
        self.positive = positive
        self.balance = balance
        self.adjacent = adjacent

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Solve the quadratic programme, then fit the slope of the probabilities by maximum likelihood."""
        features, ranks = self._ranks(X, y)
        weights: Array = np.bincount(ranks).astype(np.float64)[ranks] ** -self.balance
        weights /= weights.mean()
        self.coef_, self.thresholds_ = _parallel_planes(
            features, ranks, self.C * weights, positive=self.positive, adjacent=self.adjacent
        )
        logits = class_logits(features @ self.coef_, self.thresholds_)
        self.slope_ = _likeliest_slope(logits, ranks, weights)
        return self

    def project(self, X: ArrayLike) -> Array:
        """Return the weighted sum that the thresholds cut, of shape (n_samples,)."""
        return self._features(X) @ self.coef_

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the class between whose thresholds each sample falls."""
        scores = self.project(X)
        return self.classes_[np.searchsorted(self.thresholds_, scores)]

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return adjacent-category logistic probabilities, whose likeliest class is the predicted one."""
        logits = class_logits(self.project(X), self.thresholds_)
        return softmax(self.slope_ * logits, axis=1)


class PairwiseSVM(_OrderedClassifier):
    """The paper's comparison: an independent linear SVM between each pair of neighbouring classes.

    A sample's class is the number of boundaries that it lies beyond.

    Attributes
    ----------
    coef_ : ndarray of shape (n_classes - 1, n_features)
    thresholds_ : ndarray of shape (n_classes - 1,)
    """

    def __init__(self, C: float = 1.0):
        self.C = C

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit each boundary to its own two classes."""
        features, ranks = self._ranks(X, y)
        planes = []
        for lower in range(len(self.classes_) - 1):
            pair = (ranks == lower) | (ranks == lower + 1)
            planes.append(_parallel_planes(features[pair], ranks[pair] - lower, np.full(pair.sum(), self.C)))
        self.coef_ = np.array([weights for weights, _ in planes])
        self.thresholds_ = np.concatenate([threshold for _, threshold in planes])
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        """Return each sample's class."""
        crossed = self._features(X) @ self.coef_.T > self.thresholds_
        return self.classes_[crossed.sum(axis=1)]


def _likeliest_slope(logits: Array, ranks: NDArray[np.intp], weights: Array) -> float:
    below_best = np.ascontiguousarray(logits.T) - logits.max(axis=1)
    own = weights @ below_best[ranks, np.arange(len(ranks))]

    def loss(slope: float) -> float:
        return weights @ np.log(np.exp(slope * below_best).sum(axis=0)) - slope * own

    return float(minimize_scalar(loss, bounds=SLOPE_RANGE).x)


def _parallel_planes(
    features: Array, ranks: NDArray[np.intp], costs: Array, *, positive: bool = False, adjacent: bool = True
) -> tuple[Array, Array]:
    width, cuts = features.shape[1], int(ranks.max())
    centre = features.mean(axis=0)
    beyond = ranks[:, None] - np.arange(cuts) - 0.5
    sample, cut = np.nonzero(np.abs(beyond) < (1 if adjacent else np.inf))
    margins = np.sign(beyond[sample, cut])[:, None] * np.c_[features[sample] - centre, -np.eye(cuts)[cut]]
    identity = np.eye(width + cuts)
    bounds = np.vstack([identity[: width if positive else 0], np.diff(identity[width:], axis=0)])
    theta = minimise_hinge(margins, costs[sample].astype(float), width, bounds)
    weights = theta[:width].clip(min=0) if positive else theta[:width]
    return weights, np.maximum.accumulate(theta[width:] + centre @ weights)
