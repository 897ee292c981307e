"""The ordinal SVM beside mord on three standard ordinal data sets."""

import warnings

import mord
import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold, StratifiedKFold, cross_validate
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.cosmesis.grading import Table
from medcore.cosmesis.svm import OrdinalSVM, PairwiseSVM
from training.data import shared_data

STRENGTHS = (0.01, 0.1, 1, 10)
MODELS = {
    "Ordinal SVM, as in the paper": (OrdinalSVM(), "C"),
    "Ordinal SVM, all classes at each threshold": (OrdinalSVM(adjacent=False), "C"),
    "Pairwise SVM": (PairwiseSVM(), "C"),
    "mord LogisticAT": (mord.LogisticAT(), "alpha"),
    "mord LogisticIT": (mord.LogisticIT(), "alpha"),
}
ERROR = "neg_mean_absolute_error"


def ordinal_table() -> Table:
    """Cross-validate every model on the same folds, tuning its one setting inside each."""
    rows = {name: {"Model": name} for name in MODELS}
    for dataset in ("ESL", "LEV", "SWD"):
        table = pd.read_csv(shared_data() / "ordinal" / f"{dataset.lower()}.csv")
        features, grades = table.drop(columns="grade").to_numpy(float), table["grade"].to_numpy()
        for name, (model, setting) in MODELS.items():
            search = GridSearchCV(
                Pipeline([("scale", StandardScaler()), ("model", model)]),
                {f"model__{setting}": STRENGTHS},
                scoring=ERROR,
                cv=StratifiedKFold(3, shuffle=True, random_state=0),
                error_score="raise",
            )
            folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The least populated class")  # ESL has a class of two
                warnings.filterwarnings("ignore", module="mord")
                found = cross_validate(
                    search, features, grades, cv=folds, scoring=[ERROR, "accuracy"], error_score="raise"
                )
            errors = -found[f"test_{ERROR}"]
            rows[name][dataset] = (
                f"{errors.mean():.3f} ± {np.std(errors, ddof=1):.3f}; {found['test_accuracy'].mean():.1%}"
            )
    return {
        "title": "The ordinal SVM on standard data sets",
        "note": "Mean absolute error in classes ± its SD over 3 × 5 folds; then accuracy. Each model's "
        "regularisation is tuned inside the fold. ESL, LEV and SWD are by A. Ben-David, through WEKA.",
        "rows": list(rows.values()),
    }
