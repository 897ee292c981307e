"""From graded patients to decision planes. The shipped models and a unit's own are fitted alike."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from sklearn.model_selection import StratifiedKFold

from medcore.cosmesis.planes import GRADES, Planes
from medcore.cosmesis.svm import OrdinalSVM

SHAPE_MODELS = {
    "Shape model": ("pLBC", "pBRA", "pUNR", "pBCE", "pBCD", "pBAD", "pBOD"),
    "Shape model without nipples": ("pLBC", "pBCD", "pBAD", "pBOD"),
    "Shape model on LBC alone": ("LBC",),
}
POWER = 0.5  # spreads out the small asymmetries, which separate excellent from good
BALANCE = 0.5  # without it, hardly anyone is called excellent
COSTS = (0.03, 0.1, 0.3, 1.0)  # C for a patient, on features of unit spread
INNER_FOLDS = 5
RULE_COST = 10.0  # the paper's better C in Table III


def fit_shape(name: str, cases: pd.DataFrame, cost: float | None = None) -> Planes:
    """Fit one of the `SHAPE_MODELS`.

    Parameters
    ----------
    name : str
    cases : DataFrame
        `patient`, `rank` (0 excellent to 3 poor) and the model's measures. A patient may have several rows.
    cost : float, optional
        C for a patient. By default it is the one of `COSTS` with the least loss on unseen patients.
    """
    cost = cost or choose_cost(name, cases)
    features = cases[list(SHAPE_MODELS[name])].to_numpy(float) ** POWER
    spread = np.where(np.ptp(features, axis=0) > 0, features.std(axis=0), 1)
    per_row = cost * cases["patient"].nunique() / len(cases)
    svm = OrdinalSVM(per_row, positive=True, balance=BALANCE, adjacent=False)
    svm.fit(features / spread, cases["rank"].to_numpy())
    weights = _named(SHAPE_MODELS[name], svm.coef_ / spread)
    planes = Planes(name, weights, (), POWER, svm.slope_, tuple(svm.thresholds_.tolist()))
    reach = np.abs(svm.thresholds_).max() + 50 / svm.slope_
    cuts = [
        brentq(lambda score, k: planes.probabilities(score)[:k].sum() - 0.5, -reach, reach, args=(k,))
        for k in range(1, len(GRADES))
    ]
    return Planes(name, weights, tuple(cuts), POWER, planes.slope, planes.thresholds)


def choose_cost(name: str, cases: pd.DataFrame) -> float:
    """Return the C with the least rebalanced log-loss, cross-validated by patient."""
    ranks = cases["rank"].to_numpy()
    weights = np.bincount(ranks)[ranks] ** -BALANCE
    losses = np.zeros(len(COSTS))
    for held_out in patient_folds(cases, INNER_FOLDS, seed=0):
        train, features = cases[~held_out], cases.loc[held_out, list(SHAPE_MODELS[name])].to_numpy(float)
        for index, cost in enumerate(COSTS):
            planes = fit_shape(name, train, cost)
            chances = planes.probabilities(planes.scores(features))
            losses[index] -= weights[held_out] @ np.log(chances[np.arange(len(chances)), ranks[held_out]])
    return COSTS[losses.argmin()]


def fit_rule(cases: pd.DataFrame) -> Planes:
    """Fit the paper's ordinal model on (LBC, scar, colour), with weights ≥ 0."""
    names = ("LBC", "scar", "colour")
    svm = OrdinalSVM(RULE_COST, positive=True).fit(
        cases[list(names)].to_numpy(float), cases["rank"].to_numpy()
    )
    return Planes("This unit's rule", _named(names, svm.coef_), tuple(svm.thresholds_.tolist()))


def patient_folds(cases: pd.DataFrame, count: int, seed: int) -> list[np.ndarray]:
    """Return each fold's mask of held-out rows: whole patients, stratified by grade."""
    ranks = cases.groupby("patient")["rank"].last()
    folds = StratifiedKFold(count, shuffle=True, random_state=seed).split(ranks, ranks)
    return [cases["patient"].isin(ranks.index[test]).to_numpy() for _, test in folds]


def _named(names: Sequence[str], weights: np.ndarray) -> dict[str, float]:
    # The solver approaches a bound from inside; rounding shows an unused feature as exactly 0.
    return dict(zip(names, weights.round(6).tolist(), strict=True))
