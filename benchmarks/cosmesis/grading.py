"""The measures against BCCT.core's, and the grade against the panel's on unseen patients."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medcore.cosmesis.fitting import SHAPE_MODELS, fit_shape, patient_folds
from medcore.cosmesis.grading import LBC_FAIR_CM
from medcore.cosmesis.measures import P_FORMS, UNITS
from medcore.cosmesis.planes import GRADES, PUBLISHED_RULE
from medcore.cosmesis.table import grade_table
from training.cosmesis import graded_patients
from training.data import shared_data

Table = dict[str, Any]

SEEDS = range(10)
FOLDS = 10
RESAMPLES = 2000
APART = np.abs(np.subtract.outer(range(len(GRADES)), range(len(GRADES))))


def agreement_table() -> Table:
    """Compare the command's measures with BCCT.core's own on every annotation."""
    folder = shared_data() / "cosmesis"
    ours = grade_table((folder / "landmarks.csv").read_bytes()).rows
    theirs = pd.read_csv(folder / "landmarks_expected.csv")
    patients = theirs["patient"].nunique()
    worst = (ours[[*UNITS, *P_FORMS]] - theirs[[*UNITS, *P_FORMS]]).abs().max(skipna=False)
    return {
        "title": "Agreement with BCCT.core",
        "note": f"The largest difference on {len(theirs)} annotations of {patients} patients.",
        "rows": [
            {
                "Measure": name,
                "Difference": f"{worst[name]:.4f} {unit}",
                "In its p-form": f"{worst['p' + name]:.4f}",
            }
            for name, unit in UNITS.items()
        ],
    }


def held_out(name: str, cases: pd.DataFrame, seed: int, cost: float | None = None) -> NDArray[np.float64]:
    """Return each row's probabilities from a model that saw nothing of its patient."""
    probabilities = np.empty((len(cases), len(GRADES)))
    for test in patient_folds(cases, FOLDS, seed):
        planes = fit_shape(name, cases[~test], cost)
        probabilities[test] = planes.probabilities(planes.scores(cases.loc[test, list(planes.weights)]))
    return probabilities


def median_ranks(probabilities: NDArray[np.float64]) -> NDArray[np.intp]:
    return (probabilities.cumsum(axis=-1) < 0.5).sum(axis=-1)


def confusions(cases: pd.DataFrame, ranks: NDArray[np.intp]) -> NDArray[np.float64]:
    """Count (patient, seed, panel's grade, suggested grade) from `ranks` of shape (seeds, rows)."""
    patients, names = pd.factorize(cases["patient"])
    counts = np.zeros((len(names), len(ranks), len(GRADES), len(GRADES)))
    np.add.at(counts, (patients, np.arange(len(ranks))[:, None], cases["rank"].to_numpy(), ranks), 1)
    return counts


def scores(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return κ, accuracy and the share within one grade from (..., seed, 4, 4), averaged over seeds."""
    shares = counts / counts.sum(axis=(-2, -1), keepdims=True)
    chance = shares.sum(axis=-1, keepdims=True) * shares.sum(axis=-2, keepdims=True)
    kappa = 1 - (shares * APART**2).sum(axis=(-2, -1)) / (chance * APART**2).sum(axis=(-2, -1))
    near = [(shares * (steps >= APART)).sum(axis=(-2, -1)) for steps in (0, 1)]
    return np.array([kappa, *near]).mean(axis=-1)


def grading_tables() -> list[Table]:
    """Cross-validate each shape model, choosing C inside each fold."""
    cases = graded_patients()
    lbc = cases["LBC"].to_numpy()
    chances = {name: np.array([held_out(name, cases, seed) for seed in SEEDS]) for name in SHAPE_MODELS}
    ranks = {name: median_ranks(each) for name, each in chances.items()}
    main = next(iter(SHAPE_MODELS))
    floored = np.maximum(ranks[main], GRADES.index("fair") * (lbc > LBC_FAIR_CM))
    ranks[f"{main}, at best fair over {LBC_FAIR_CM:.0f} cm"] = floored
    ranks["Published rule, scar and colour 0"] = PUBLISHED_RULE.ranks(PUBLISHED_RULE.weights["LBC"] * lbc)[
        None
    ]
    ranks["Always good"] = np.ones((1, len(cases)), dtype=int)
    counts = confusions(cases, ranks[main])
    return [
        {
            "title": "The grade from shape, on unseen patients",
            "note": f"{len(counts)} patients graded by a panel, each measured by 8 annotators and scored one "
            f"annotation at a time. Mean of {len(SEEDS)} runs of {FOLDS}-fold cross-validation by patient, "
            "with C chosen inside each fold; 95% intervals from resampling patients. The recipe itself was "
            "settled on these same patients, so expect somewhat less elsewhere.",
            "rows": [
                {"Model": name, **_with_intervals(confusions(cases, each))} for name, each in ranks.items()
            ],
        },
        {
            "title": "Where the shape model and the panel differ",
            "note": "Patients, averaged over annotators and runs. Columns are the shape model's grade.",
            "rows": [
                {
                    "Panel": grade.capitalize(),
                    **dict(zip(map(str.capitalize, GRADES), row.round(1).tolist(), strict=True)),
                }
                for grade, row in zip(
                    GRADES, counts.sum(axis=(0, 1)) * len(counts) / counts.sum(), strict=True
                )
            ],
        },
        _calibration(cases, chances[main]),
    ]


def _with_intervals(counts: NDArray[np.float64]) -> dict[str, str]:
    draws = np.random.default_rng(0).multinomial(
        len(counts), np.full(len(counts), 1 / len(counts)), RESAMPLES
    )
    low, high = np.percentile(scores(np.tensordot(draws, counts, 1)), [2.5, 97.5], axis=1)
    formats = {"Quadratic κ": "z.3f", "Accuracy": ".1%", "Within one grade": ".1%"}
    return {
        name: f"{value:{form}} ({a:{form}} to {b:{form}})"
        for (name, form), value, a, b in zip(
            formats.items(), scores(counts.sum(axis=0)), low, high, strict=True
        )
    }


def _calibration(cases: pd.DataFrame, probabilities: NDArray[np.float64]) -> Table:
    true = np.broadcast_to(np.eye(len(GRADES))[cases["rank"]], probabilities.shape)
    bands = (probabilities * 5).astype(int)
    return {
        "title": "Do the probabilities hold?",
        "note": "Every held-out probability of every grade, against how often the panel gave that grade.",
        "rows": [
            {
                "Stated": f"{20 * band} to {20 * band + 20}%",
                "Mean stated": f"{probabilities[bands == band].mean():.0%}",
                "Observed": f"{true[bands == band].mean():.0%}",
                "Share of statements": f"{(bands == band).mean():.1%}",
            }
            for band in np.unique(bands)
        ],
    }
