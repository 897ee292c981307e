"""How well a model does on confirmed cases, with 95% intervals."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np
from scipy.stats import binomtest, rankdata

from medcore.fna.arrays import Flags, Floats, Indices
from medcore.fna.model import Scores

Estimate = tuple[float, float, float]  # the value, and its 95% interval

CALLS = ("Likely benign", "Inconclusive", "Likely malignant", "Withheld")
_RESAMPLES = 500


@dataclass(frozen=True)
class Performance:
    """Accuracy at 0.5, AUC, Brier score, and the counts of each of the `CALLS` in each confirmed class."""

    accuracy: Estimate
    auc: Estimate
    brier: Estimate
    definite: Estimate
    benign: tuple[float, ...]
    malignant: tuple[float, ...]

    @property
    def missed_cancers(self) -> Estimate:
        """The share of cancers called benign."""
        return proportion(self.malignant[0], sum(self.malignant))

    @property
    def false_alarms(self) -> Estimate:
        """The share of benign masses called malignant."""
        return proportion(self.benign[2], sum(self.benign))


def proportion(count: float, total: float) -> Estimate:
    """Return a share with its Clopper-Pearson interval; mean counts are rounded for the interval."""
    low, high = binomtest(round(count), round(total)).proportion_ci()
    return count / total, float(low), float(high)


def performance(repeats: list[Scores], malignant: Flags) -> Performance:
    """Average over `repeats` on the same masses. Intervals reflect the number of masses, not of repeats."""
    probability = np.array([scores.probability for scores in repeats])
    calls = np.array([np.where(scores.remote, 3, scores.leaning + 1) for scores in repeats])
    counts = (calls[..., None] == np.arange(len(CALLS))).mean(axis=0)
    squared_errors = ((probability - malignant) ** 2).mean(axis=0)
    return Performance(
        proportion(float(((probability > 0.5) == malignant).mean(axis=0).sum()), len(malignant)),
        bootstrap(lambda rows: _auc(probability[:, rows], malignant[rows]), malignant),
        bootstrap(lambda rows: squared_errors[rows].mean(), malignant),
        proportion(float(counts[:, [0, 2]].sum()), len(malignant)),
        tuple(counts[~malignant].sum(axis=0).tolist()),
        tuple(counts[malignant].sum(axis=0).tolist()),
    )


def bootstrap(statistic: Callable[[Indices], float], malignant: Flags) -> Estimate:
    """Return a statistic of the rows with its percentile interval, resampling within each class."""
    rng = np.random.default_rng(0)
    classes = np.flatnonzero(malignant), np.flatnonzero(~malignant)
    draws = [
        statistic(np.concatenate([rng.choice(rows, len(rows)) for rows in classes]))
        for _ in range(_RESAMPLES)
    ]
    low, high = np.percentile(draws, [2.5, 97.5])
    return float(statistic(np.arange(len(malignant)))), float(low), float(high)


def pooled(folds: list[tuple[Indices, Scores]]) -> Scores:
    """Put each fold's scores for its held-out rows back in the table's order."""
    order = np.argsort(np.concatenate([rows for rows, _ in folds]))
    return Scores(
        *(
            np.concatenate([getattr(scores, each.name) for _, scores in folds])[order]
            for each in fields(Scores)
        )
    )


def _auc(probability: Floats, malignant: Flags) -> float:
    mean_rank = rankdata(probability, axis=1)[:, malignant].mean()
    return (mean_rank - (malignant.sum() + 1) / 2) / (~malignant).sum()
