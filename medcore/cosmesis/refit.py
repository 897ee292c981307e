"""A unit's own grader, fitted on its confirmed grades and validated by leaving one patient out."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import cohen_kappa_score

from medcore.cosmesis.fitting import INNER_FOLDS, SHAPE_MODELS, fit_rule, fit_shape
from medcore.cosmesis.grading import Grader, shipped_grader
from medcore.cosmesis.measures import MEASURES
from medcore.cosmesis.planes import GRADES
from medcore.cosmesis.svm import OrdinalSVM, PairwiseSVM
from medcore.errors import InputError

COLUMNS = ("patient", "rank", *MEASURES, "scar", "colour")
SCOPES = ("A new rule and new shape models", "A new rule with the shipped shape models")
MIN_PATIENTS_PER_GRADE = INNER_FOLDS
MAX_PATIENTS = 1000  # the work grows with the square of this
# The feature sets and costs of the paper's Table III; each asymmetry measure goes with scar and colour.
COMPARED_MEASURES = ("BRA", "LBC", "UNR", "pBRA", "pLBC", "pUNR")
COMPARED_COSTS = (10, 1000)
FIXED_SHAPE_COST = 0.3  # C for a patient; not tuned, so that leaving one out has no selection to nest


@dataclass(frozen=True)
class Agreement:
    """How well suggested grades match confirmed ones."""

    accuracy: float
    within_one: float
    kappa: float  # quadratic

    @classmethod
    def of(cls, confirmed: ArrayLike, suggested: ArrayLike) -> "Agreement":
        """Compare two arrays of ranks."""
        apart = np.abs(np.subtract(confirmed, suggested))
        kappa = cohen_kappa_score(confirmed, suggested, labels=range(len(GRADES)), weights="quadratic")
        return cls(float(np.mean(apart == 0)), float(np.mean(apart <= 1)), float(kappa))


@dataclass(frozen=True)
class Comparison:
    """One cell of the paper's Table III."""

    measure: str
    model: str
    cost: int
    training_errors: float  # mean count over the folds
    test_error: float  # fraction of the cases left out


@dataclass(frozen=True)
class Validation:
    """What leaving each patient out showed."""

    scope: str
    patients: int
    cases: int
    local: Agreement
    shipped: Agreement
    comparisons: tuple[Comparison, ...]


def refit(
    cases: pd.DataFrame, progress: Callable[[int, int], None] = lambda done, total: None
) -> list[tuple[Grader, Validation]]:
    """Fit two graders on a unit's cases: a new rule with new shape models, and with the shipped ones.

    Where scars decide a unit's grades, a shape model learns little from them, and the shipped one is better.

    Parameters
    ----------
    cases : DataFrame
        The `COLUMNS`, complete and oldest first; `rank` runs from 0 (excellent) to 3 (poor).
    progress : callable
        Told how many patients of how many have been left out.

    Raises
    ------
    InputError
        If a grade has too few patients, or there are too many in all.
    """
    check_enough(cases)
    ranks, patients = cases["rank"].to_numpy(), cases["patient"].unique()
    values = cases[list(COLUMNS[2:])].to_dict("records")
    settings = list(product(COMPARED_MEASURES, (PairwiseSVM, OrdinalSVM), COMPARED_COSTS))
    features = {name: cases[[name, "scar", "colour"]].to_numpy(float) for name in COMPARED_MEASURES}
    errors = np.zeros((len(settings), 2))
    local = np.empty((len(SCOPES), len(cases)), dtype=int)
    for done, patient in enumerate(patients):
        progress(done, len(patients))
        out = (cases["patient"] == patient).to_numpy()
        for suggested, grader in zip(local, _fit(cases[~out], list(SHAPE_MODELS)[:1]), strict=True):
            suggested[out] = [_rank(grader, values[index]) for index in np.flatnonzero(out)]
        for row, (name, model, cost) in zip(errors, settings, strict=True):
            wrong = model(cost).fit(features[name][~out], ranks[~out]).predict(features[name]) != ranks
            row += wrong[~out].sum() / len(patients), wrong[out].sum() / len(cases)
    comparisons = tuple(
        Comparison(name, "Ordinal" if model is OrdinalSVM else "Pairwise", cost, *row.tolist())
        for row, (name, model, cost) in zip(errors, settings, strict=True)
    )
    shipped = Agreement.of(ranks, [_rank(shipped_grader(), row) for row in values])
    return [
        (
            grader,
            Validation(
                scope, len(patients), len(cases), Agreement.of(ranks, suggested), shipped, comparisons
            ),
        )
        for scope, grader, suggested in zip(SCOPES, _fit(cases, list(SHAPE_MODELS)), local, strict=True)
    ]


def patients_per_grade(cases: pd.DataFrame) -> dict[str, int]:
    """Count the different patients who have a case of each grade."""
    return {grade: cases.loc[cases["rank"] == rank, "patient"].nunique() for rank, grade in enumerate(GRADES)}


def check_enough(cases: pd.DataFrame) -> None:
    """Refuse cases that are too few or too many to refit on."""
    if short := [
        f"{grade} has {n}" for grade, n in patients_per_grade(cases).items() if n < MIN_PATIENTS_PER_GRADE
    ]:
        raise InputError(
            f"Refitting needs {MIN_PATIENTS_PER_GRADE} patients in each grade; {', '.join(short)}."
        )
    if cases["patient"].nunique() > MAX_PATIENTS:
        raise InputError(f"Refitting takes at most {MAX_PATIENTS:,} patients.")


def _fit(cases: pd.DataFrame, shapes: list[str]) -> list[Grader]:
    """Return a grader for each of the `SCOPES`."""
    own = tuple(fit_shape(name, cases, FIXED_SHAPE_COST) for name in shapes)
    rule = fit_rule(cases)
    return [Grader("local", rule, own), Grader("local", rule, shipped_grader().shapes)]


def _rank(grader: Grader, values: dict) -> int:
    return GRADES.index(grader.suggest(values).grade)
