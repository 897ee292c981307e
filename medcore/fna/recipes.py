"""How the default ensemble and the paper's are trained: scaling, tuning and out-of-fold calibration."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_factor, cho_solve
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.svm import SVC

from medcore.fna.arrays import Flags, Floats, Indices
from medcore.fna.confidence import Partitions, Sigmoid
from medcore.fna.ensemble import LEAST_PROBABILITY, Discriminant, Ensemble, Member, Scaling, signed_root
from medcore.fna.hyperspheres import Hyperspheres, fisher_discriminant, fit_hyperspheres, rbf_kernel
from medcore.fna.selection import select_features

Learner = Callable[[Floats, Flags], Hyperspheres | Discriminant]
Folds = list[tuple[Indices, Indices]]

INNER_FOLDS = 5
REMOTE_SHARE = 0.004  # of unseen sound masses that fall past the remoteness limit
_LEAST_REMOTENESS = 0.2  # however tight the training cases, a mass just outside a sphere is not remote


def fit_sch(rows: Floats, positive: Flags, *, width: float, own: float, other: float) -> Hyperspheres:
    """Fit SCH with C = `own` on each sphere's class and `other` on the opposite one.

    Here and below the kernel's gamma is `width` over the number of features.
    """
    return fit_hyperspheres(rows, positive, width / rows.shape[1], (own, other, other, own))


def fit_svm(rows: Floats, positive: Flags, *, width: float, penalty: float) -> Discriminant:
    """Fit an RBF support vector machine."""
    svm = SVC(C=penalty, gamma=width / rows.shape[1]).fit(rows, positive)
    return Discriminant(svm.dual_coef_[0], float(svm.intercept_[0]), svm.support_vectors_, svm.gamma)


def fit_kfda(rows: Floats, positive: Flags, *, width: float, ridge: float) -> Discriminant:
    """Fit the kernel Fisher discriminant, as the least-squares problem with a bias that is equivalent."""
    gamma = width / rows.shape[1]
    system = rbf_kernel(rows, rows, gamma)
    system.flat[:: len(rows) + 1] += ridge
    targets = np.column_stack([np.where(positive, 1.0, -1.0), np.ones(len(rows))])
    factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
    labels, ones = cho_solve(factor, targets, check_finite=False).T
    bias = float(labels.sum() / ones.sum())
    return Discriminant(labels - bias * ones, bias, rows, gamma)


def fit_lda(rows: Floats, positive: Flags) -> Discriminant:
    """Fit linear discriminant analysis."""
    return Discriminant(*fisher_discriminant(rows, positive))


def fit_logistic(rows: Floats, positive: Flags, *, penalty: float) -> Discriminant:
    """Fit ridge-penalised logistic regression."""
    fitted = LogisticRegression(C=penalty, solver="newton-cholesky").fit(rows, positive)
    return Discriminant(fitted.coef_[0], float(fitted.intercept_[0]))


@dataclass(frozen=True)
class Recipe:
    """Each member's candidate settings, and how features are scaled and outputs calibrated."""

    candidates: dict[str, list[Learner]]
    calibrate: Callable[[Floats, Flags], Sigmoid | Partitions]
    root: bool
    selects_features: bool


_PAPER_WIDTHS = (0.1, 0.3, 1.0)
RECIPES = {
    "default": Recipe(
        {
            "SCH": [partial(fit_sch, width=0.3, own=c, other=c) for c in (1, 3, 10)],
            "SVM": [partial(fit_svm, width=0.6, penalty=c) for c in (1, 3, 10)],
            "KFDA": [partial(fit_kfda, width=0.6, ridge=r) for r in (0.1, 0.3, 1)],
            "Logistic": [partial(fit_logistic, penalty=c) for c in (0.3, 1, 3)],
        },
        Sigmoid.fit,
        root=True,
        selects_features=False,
    ),
    "paper": Recipe(
        {
            "SCH": [
                partial(fit_sch, width=w, own=own, other=other)
                for w in _PAPER_WIDTHS
                for own, other in ((1, 1), (1, 10), (10, 10), (100, 100))
            ],
            "SVM": [partial(fit_svm, width=w, penalty=c) for w in _PAPER_WIDTHS for c in (1, 10, 100)],
            "KFDA": [partial(fit_kfda, width=w, ridge=r) for w in _PAPER_WIDTHS for r in (0.01, 0.1, 1)],
            "LDA": [fit_lda],
        },
        Partitions.fit,
        root=False,
        selects_features=True,
    ),
}


def make_folds(positive: Flags, count: int, seed: int, groups: ArrayLike | None = None) -> Folds:
    """Return shuffled stratified folds that keep each of the `groups` together."""
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    return list(kind(count, shuffle=True, random_state=seed).split(positive, positive, groups))


def fit_ensemble(
    features: Floats, positive: Flags, recipe: Recipe, seed: int = 0, groups: ArrayLike | None = None
) -> Ensemble:
    """Scale, select, tune and calibrate on these rows alone.

    Parameters
    ----------
    features : ndarray of shape (n, n_features)
    positive : ndarray of shape (n,)
        At least two rows must be in each class.
    recipe : Recipe
    seed : int
        For the inner folds and the genetic algorithm.
    groups : array-like of shape (n,), optional
        Each row's patient.
    """
    scaling = _fit_scaling(features, positive, recipe, seed)
    rows = scaling(features)
    folds = make_folds(positive, min(INNER_FOLDS, positive.sum(), (~positive).sum()), seed, groups)
    members, remoteness = [], []
    for name, candidates in recipe.candidates.items():
        trials = (_Trial.run(learner, rows, positive, folds) for learner in candidates)
        best = min(trials, key=lambda trial: trial.log_loss)
        members.append(Member(name, best.learner(rows, positive), recipe.calibrate(best.outputs, positive)))
        remoteness += best.remoteness
    limit = max(np.quantile(remoteness, 1 - REMOTE_SHARE, method="higher"), _LEAST_REMOTENESS)
    return Ensemble(scaling, tuple(members), float(limit))


@dataclass(frozen=True)
class _Trial:
    """One candidate's out-of-fold results."""

    learner: Learner
    outputs: Floats
    remoteness: list[float]
    log_loss: float

    @classmethod
    def run(
        cls, learner: Learner, rows: Floats, positive: Flags, folds: Iterable[tuple[Indices, Indices]]
    ) -> "_Trial":
        outputs, remoteness = np.empty(len(rows)), []
        for train, held_out in folds:
            fitted = learner(rows[train], positive[train])
            outputs[held_out] = fitted.output(rows[held_out])
            if isinstance(fitted, Hyperspheres):
                remoteness += fitted.remoteness(fitted.distances(rows[held_out])).tolist()
        probability = Sigmoid.fit(outputs, positive)(outputs)
        likelihood = np.where(positive, probability, 1 - probability).clip(LEAST_PROBABILITY)
        return cls(learner, outputs, remoteness, float(-np.log(likelihood).mean()))


def _fit_scaling(features: Floats, positive: Flags, recipe: Recipe, seed: int) -> Scaling:
    values = signed_root(features) if recipe.root else features
    centre, spread = values.mean(axis=0), np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0)
    columns = np.arange(features.shape[1])
    if recipe.selects_features:
        columns = columns[select_features((values - centre) / spread, positive, np.random.default_rng(seed))]
    return Scaling(columns, recipe.root, centre[columns], spread[columns])
