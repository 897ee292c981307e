"""One mass's result with all that is needed to show it again without the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from medcore.fna.analysis import Analysis
from medcore.fna.arrays import Floats
from medcore.fna.ensemble import in_blocks
from medcore.fna.features import COUNT, LABELS
from medcore.fna.model import Model
from medcore.wording import percent

Pair = tuple[float, float]

DRIVERS = 6
NEIGHBOURS = 5
RANGE_PERCENTILES = (5, 95)
_BACKDROP_CASES = 600  # every saved case holds a copy


class Outcome(StrEnum):
    """What became of a row, in the order of review."""

    UNLIKE = "unlike"
    MALIGNANT = "malignant"
    UNUSABLE = "unusable"
    INCONCLUSIVE = "inconclusive"
    BENIGN = "benign"

    @property
    def words(self) -> str:
        """The outcome as it is shown."""
        return {
            Outcome.UNLIKE: "Withheld: review first",
            Outcome.MALIGNANT: "Likely malignant",
            Outcome.UNUSABLE: "Not scored",
            Outcome.INCONCLUSIVE: "Inconclusive",
            Outcome.BENIGN: "Likely benign",
        }[self]


@dataclass(frozen=True)
class Backdrop:
    """The training cases in both views, with the two radii and the decision boundary.

    Each of `places` is (d+, d-, first component, second component); + is the malignant sphere.
    """

    places: tuple[tuple[float, ...], ...]
    malignant: tuple[bool, ...]
    radii: Pair
    boundary: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Driver:
    """A feature that moved the result, with the range that holds 90% of each class."""

    label: str
    value: float
    effect: float  # above zero is toward malignant
    benign: Pair
    malignant: Pair


@dataclass(frozen=True)
class Neighbour:
    """A training case, numbered from 1, at a root-mean-square distance in SDs."""

    number: int
    malignant: bool
    distance: float


@dataclass(frozen=True)
class MassResult:
    """The result for one mass. A row that could not be scored has only an outcome and a reason."""

    outcome: Outcome
    reason: str
    probability: float | None = None
    training_case: bool = False
    checked: bool = False
    views: tuple[tuple[str, float], ...] = ()
    place: tuple[float, ...] = ()
    drivers: tuple[Driver, ...] = ()
    neighbours: tuple[Neighbour, ...] = ()
    backdrop: Backdrop | None = None

    @property
    def headline(self) -> str:
        """The answer in one line."""
        if self.probability is None:
            return self.outcome.words
        return f"{self.outcome.words}: {percent(self.probability)} probability of malignancy"


def outcomes(analysis: Analysis) -> list[Outcome]:
    """Return each row's outcome."""
    rows = analysis.rows
    return [
        Outcome(call) if call else Outcome.UNLIKE if unlike else Outcome.UNUSABLE
        for call, unlike in zip(rows["call"], rows["unlike_training"], strict=True)
    ]


class Explainer:
    """Places and explains masses against one model's training cases."""

    def __init__(self, model: Model) -> None:
        self._model = model
        classes = model.cases[~model.malignant], model.cases[model.malignant]
        self._ranges = np.array([np.percentile(each, RANGE_PERCENTILES, axis=0).T for each in classes])
        self._neutral = np.mean([np.median(each, axis=0) for each in classes], axis=0)
        self._output_spread = self._outputs(model.cases).std(axis=0)
        standard = model.standardised(model.cases)
        axes = np.linalg.svd(standard, full_matrices=False)[2][:2].T
        self._axes = axes * np.where(model.malignant @ standard @ axes < 0, -1, 1)
        self.backdrop = self._backdrop()

    def places(self, features: Floats) -> Floats:
        """Return (d+, d-, first component, second component) for each of the (n, 30) rows."""
        components = self._model.standardised(features) @ self._axes
        return np.column_stack([self._model.ensemble.distances(features), components])

    def results(self, analysis: Analysis, features: Floats, rows: Sequence[int]) -> list[MassResult]:
        """Explain the chosen `rows` of an analysed table, whose (n, 30) `features` are given."""
        found, records = outcomes(analysis), analysis.rows.iloc[list(rows)].itertuples()
        results = []
        for row, record in zip(rows, records, strict=True):
            if found[row] is Outcome.UNUSABLE:
                results.append(MassResult(found[row], record.reason))
                continue
            mass, scored = features[[row]], found[row] is not Outcome.UNLIKE
            ensemble = self._model.ensemble
            views = zip(
                (each.name for each in ensemble.members), ensemble.views(mass)[0].tolist(), strict=True
            )
            results.append(
                MassResult(
                    found[row],
                    record.reason,
                    record.p_malignant if scored else None,
                    record.training_case,
                    analysis.checked,
                    tuple(views) if scored else (),
                    tuple(self.places(mass)[0].tolist()),
                    self._drivers(mass, scored),
                    self._neighbours(mass),
                    self.backdrop,
                )
            )
        return results

    def _outputs(self, features: Floats) -> Floats:
        ensemble = self._model.ensemble
        return in_blocks(
            lambda rows: np.column_stack([each.classifier.output(rows) for each in ensemble.members]),
            ensemble.scaling(features),
        )

    def _drivers(self, mass: Floats, scored: bool) -> tuple[Driver, ...]:
        """Rank features by how far the classifiers move when each is put midway between the classes.

        Without a call there is nothing to attribute, so the most unusual features are shown.
        """
        variants = np.vstack([mass, np.where(np.eye(COUNT, dtype=bool), self._neutral, mass)])
        leaning = (self._outputs(variants) / self._output_spread).mean(axis=1)
        effects = (leaning[0] - leaning[1:]) * scored
        weight = np.abs(effects if scored else self._model.standardised(mass)[0])
        return tuple(
            Driver(LABELS[at], float(mass[0, at]), float(effects[at]), *map(_pair, self._ranges[:, at]))
            for at in np.argsort(-weight)[:DRIVERS]
            if weight[at] > 1e-9
        )

    def _neighbours(self, mass: Floats) -> tuple[Neighbour, ...]:
        gaps = np.sqrt(self._model.squared_gaps(mass)[0].clip(0) / COUNT)
        return tuple(
            Neighbour(int(case) + 1, bool(self._model.malignant[case]), round(float(gaps[case]), 3))
            for case in np.argsort(gaps)[:NEIGHBOURS]
        )

    def _backdrop(self) -> Backdrop:
        shown = slice(None, None, -(-len(self._model.cases) // _BACKDROP_CASES))
        places = self.places(self._model.cases[shown])
        spheres = self._model.ensemble.spheres
        low, high = places[:, :2].min(axis=0) * 0.99, places[:, :2].max(axis=0) * 1.01
        minus = np.linspace(low[1], high[1], 60)
        plus_weight, minus_weight, ratio_weight = spheres.weights
        plus = -(minus_weight * minus + spheres.bias) / (plus_weight + ratio_weight / minus)
        boundary = np.column_stack([plus, minus])[(low[0] <= plus) & (plus <= high[0])]
        return Backdrop(
            tuple(map(tuple, places.round(3).tolist())),
            tuple(self._model.malignant[shown].tolist()),
            _pair(spheres.radii),
            tuple(map(tuple, boundary.round(4).tolist())),
        )


def _pair(values: Floats) -> Pair:
    return float(values[0]), float(values[1])
