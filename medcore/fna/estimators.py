"""The scikit-learn estimators: the paper's classifier, and the whole recipe from raw features."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from medcore.fna.arrays import Flags, Floats
from medcore.fna.ensemble import in_blocks
from medcore.fna.hyperspheres import fit_hyperspheres
from medcore.fna.recipes import RECIPES, fit_ensemble


class _BinaryClassifier(ClassifierMixin, BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Flags]:
        rows, labels = validate_data(self, X, y, dtype=float)
        if (kind := type_of_target(labels, input_name="y", raise_unknown=True)) != "binary":
            raise ValueError(f"Only binary classification is supported. The type of the target is {kind}.")
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise ValueError("Two classes are needed, but y holds one class.")
        return rows, labels == self.classes_[1]

    def _new_rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=float, reset=False)


class SCHClassifier(_BinaryClassifier):
    """Two supervised compact hyperspheres, with LDA in the space of (d+, d-, d+/d-).

    The positive class is ``classes_[1]``. Standardise the features first, as for any RBF method.

    Parameters
    ----------
    C1_plus, C2_plus : float
        The positive sphere's penalties on positive rows outside it and on negative rows inside it.
    C1_minus, C2_minus : float
        The negative sphere's penalties on positive rows inside it and on negative rows outside it.
    gamma : float or "scale"
        The RBF coefficient; "scale" is 1 / (n_features * X.var()).

    Attributes
    ----------
    spheres_ : medcore.fna.hyperspheres.Hyperspheres
        The support rows, multipliers, radii and discriminant.

    References
    ----------
    T. Mu and A. K. Nandi, "Breast cancer diagnosis from fine-needle aspiration using supervised compact
    hyperspheres and establishment of confidence of malignancy".
    """

    def __init__(
        self,
        C1_plus: float = 1.0,
        C2_plus: float = 1.0,
        C1_minus: float = 1.0,
        C2_minus: float = 1.0,
        gamma: float | str = "scale",
    ) -> None:
        self.C1_plus = C1_plus
        self.C2_plus = C2_plus
        self.C1_minus = C1_minus
        self.C2_minus = C2_minus
        self.gamma = gamma

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Solve both spheres exactly and fit the discriminant."""
        rows, positive = self._training_rows(X, y)
        gamma = 1 / (rows.shape[1] * (rows.var() or 1)) if self.gamma == "scale" else float(self.gamma)
        penalties = (self.C1_plus, self.C2_plus, self.C1_minus, self.C2_minus)
        if not all(0 < value < np.inf for value in (gamma, *penalties)):
            raise ValueError(f"gamma and each C must be positive and finite; got {gamma} and {penalties}.")
        self.spheres_ = fit_hyperspheres(rows, positive, gamma, penalties)
        return self

    def distances(self, X: ArrayLike) -> Floats:
        """Return (d+, d-) for each row."""
        rows = self._new_rows(X)
        return in_blocks(self.spheres_.distances, rows)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the discriminant; above zero is ``classes_[1]``."""
        distances = self.distances(X)
        return self.spheres_.decide(distances)

    def predict(self, X: ArrayLike) -> NDArray:
        """Return each row's class."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]


class MalignancyClassifier(_BinaryClassifier):
    """The mean of four classifiers, each tuned and calibrated out of fold, from raw features.

    Either label may mean malignant: the columns of `predict_proba` follow ``classes_``.

    Parameters
    ----------
    method : {"default", "paper"}
        "default" averages SCH, SVM, KFDA and logistic regression, with Platt scaling, on square-rooted
        features. "paper" averages the partition confidences of SCH, SVM, KFDA and LDA on selected features.
    select_features : bool, optional
        Whether the genetic algorithm chooses the features; by default only with the paper's method.
    random_state : int, RandomState or None
        For the inner folds and the genetic algorithm.

    Attributes
    ----------
    ensemble_ : medcore.fna.ensemble.Ensemble
    """

    def __init__(
        self,
        method: str = "default",
        select_features: bool | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.method = method
        self.select_features = select_features
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train on `X` alone; rows that share one of the `groups` stay in the same inner fold."""
        rows, positive = self._training_rows(X, y)
        if self.method not in RECIPES:
            raise ValueError(f"method must be one of {list(RECIPES)}; got {self.method!r}.")
        if min(positive.sum(), (~positive).sum()) < 2:
            raise ValueError("Calibrating out of fold needs at least two rows in each class.")
        recipe = RECIPES[self.method]
        if self.select_features is not None:
            recipe = replace(recipe, selects_features=self.select_features)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        self.ensemble_ = fit_ensemble(rows, positive, recipe, seed, groups)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probability of each of ``classes_``, never quite 0 or 1."""
        rows = self._new_rows(X)
        probability = self.ensemble_.probability(rows)
        return np.column_stack([1 - probability, probability])

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the more probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
