"""A model as the clinic uses it: the ensemble, its training cases, and the guards around a call."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from pydantic import TypeAdapter, ValidationError

from medcore.errors import InputError
from medcore.fna.arrays import Flags, Floats
from medcore.fna.ensemble import Ensemble, in_blocks, signed_root
from medcore.fna.features import CHARACTERISTICS, COUNT, LENGTH_POWER, NAMES, RADIUS, Origin, magnified
from medcore.fna.hyperspheres import squared_distances

WEIGHTS = Path(__file__).parent / "weights"
EVIDENCE = Path(__file__).parent / "evidence.json"

BENIGN_BELOW = 0.05
MALIGNANT_ABOVE = 0.85
MAGNIFICATIONS = (0.8, 1.25, 0.9, 1.12)  # the ends first, since they overturn the most calls
AT_ODDS_SDS = 7  # no held-out public case reaches it
# What a slip can rescale: one value, or a characteristic's mean, SE and worst together.
SLIPS = (*NAMES, *(name.capitalize() for name in CHARACTERISTICS))
_SLIPPED = np.hstack([np.eye(COUNT), np.tile(np.eye(len(CHARACTERISTICS)), (3, 1))])
_SAME_CASE = 1e-4  # squared distance, in SDs; two different public cases are never nearer than 0.5
_LOG_OFFSET = 0.1  # of a feature's mean, so that zero has a logarithm
_RIDGE = 0.03  # lets near-duplicates, such as radius and area, differ by rounding
_LEAST_SCALE = 1e-6


class Recipe(StrEnum):
    """The shipped models."""

    DEFAULT = "default"
    PAPER = "paper"


class Call(StrEnum):
    """What a probability is taken to mean."""

    BENIGN = "benign"
    INCONCLUSIVE = "inconclusive"
    MALIGNANT = "malignant"


@dataclass(frozen=True)
class Scores:
    """A model's findings, one entry a row.

    Attributes
    ----------
    probability : ndarray
        Of malignancy.
    scale_dependent : ndarray
        The call would be definite, but does not hold at another magnification.
    remote : ndarray
        Far outside both hyperspheres, or with a value at odds with the rest: the call cannot be trusted.
    seen : ndarray
        The row is one of the training cases.
    """

    probability: Floats
    scale_dependent: Flags
    remote: Flags
    seen: Flags

    @property
    def leaning(self) -> Floats:
        """-1 for a benign call, 1 for a malignant one, and 0 where there is no definite call."""
        return _leaning(self.probability) * ~(self.scale_dependent | self.remote)


@dataclass(frozen=True)
class Model:
    """An ensemble with the confirmed cases that trained it, which carry no identifiers."""

    ensemble: Ensemble
    cases: Floats
    malignant: Flags
    origin: Origin = Origin.TABLE

    def to_bytes(self) -> bytes:
        """Return the model as JSON."""
        return _json().dump_json(self)

    @staticmethod
    def from_bytes(data: bytes) -> "Model":
        """Read what `to_bytes` wrote."""
        try:
            return _json().validate_json(data)
        except ValidationError:
            raise InputError("This is not an FNA model saved by MedCore. Train or export it again.") from None

    def score(self, features: Floats, *, checked: bool) -> Scores:
        """Score sound (n, 30) rows.

        Unless the laboratory has `checked` the model on its own cases, a definite call must also hold at
        each of the `MAGNIFICATIONS` and, if it lies beyond them, at the one that the row's shape suggests.
        """
        ensemble = self.ensemble
        probability = ensemble.probability(features)
        leaning = _leaning(probability)
        holds = leaning != 0
        if not checked:
            for factor in MAGNIFICATIONS:
                holds[holds] = (
                    _leaning(ensemble.probability(magnified(features[holds], factor))) == leaning[holds]
                )
            apparent = self.apparent_magnification(features)
            far = holds & ((apparent < min(MAGNIFICATIONS)) | (apparent > max(MAGNIFICATIONS)))
            corrected = magnified(features[far], 1 / apparent[far])
            holds[far] = _leaning(ensemble.probability(corrected)) == leaning[far]
        remote = ensemble.spheres.remoteness(ensemble.distances(features)) > ensemble.remoteness_limit
        remote |= self.surprise(features).max(axis=1) > AT_ODDS_SDS
        seen = in_blocks(lambda rows: self.squared_gaps(rows).min(axis=1), features) < _SAME_CASE
        return Scores(probability, (leaning != 0) & ~holds, remote & ~seen, seen)

    def squared_gaps(self, features: Floats) -> Floats:
        """Return each row's squared distance from each training case, over all 30 standardised features."""
        return squared_distances(self.standardised(features), self._standard_cases)

    def standardised(self, features: Floats) -> Floats:
        """Return square-rooted features in SDs from the training cases' mean."""
        centre, spread = self._root_moments
        return (signed_root(features) - centre) / spread

    def apparent_magnification(self, features: Floats) -> Floats:
        """Return each row's mean radius over the radius that its scale-free features predict."""
        return features[:, RADIUS] / np.exp(_shape_terms(features) @ self._radius_from_shape)

    def surprise(self, features: Floats) -> Floats:
        """Return how many SDs each of the `SLIPS` lies from what the rest of its row predicts.

        A slipped decimal point can be physically possible, stay near a sphere, and still reverse a call.
        """
        offset, centre, residuals = self._mutual_prediction
        return np.abs((np.log(features + offset) - centre) @ residuals)

    @cached_property
    def _mutual_prediction(self) -> tuple[Floats, Floats, Floats]:
        offset = _LOG_OFFSET * np.maximum(self.cases.mean(axis=0), _LEAST_SCALE)
        logs = np.log(self.cases + offset)
        centre, spread = logs.mean(axis=0), np.maximum(logs.std(axis=0), _LEAST_SCALE)
        standard = (logs - centre) / spread
        precision = np.linalg.inv(standard.T @ standard / len(logs) + _RIDGE * np.eye(len(centre)))
        slips = _SLIPPED / spread[:, None]
        residuals = precision @ slips
        return offset, centre, residuals / np.sqrt((slips * residuals).sum(axis=0)) / spread[:, None]

    @cached_property
    def _root_moments(self) -> tuple[Floats, Floats]:
        roots = signed_root(self.cases)
        return roots.mean(axis=0), np.where(np.ptp(roots, axis=0) > 0, roots.std(axis=0), 1.0)

    @cached_property
    def _standard_cases(self) -> Floats:
        return self.standardised(self.cases)

    @cached_property
    def _radius_from_shape(self) -> Floats:
        return np.linalg.lstsq(_shape_terms(self.cases), np.log(self.cases[:, RADIUS]))[0].astype(float)


def train_model(
    features: Floats,
    malignant: Flags,
    *,
    recipe: Recipe = Recipe.DEFAULT,
    select_features: bool | None = None,
    patients: ArrayLike | None = None,
    origin: Origin = Origin.TABLE,
) -> Model:
    """Train a `MalignancyClassifier` on confirmed (n, 30) cases and keep them beside it."""
    from medcore.fna.estimators import MalignancyClassifier

    classifier = MalignancyClassifier(recipe.value, select_features).fit(features, malignant, patients)
    return Model(classifier.ensemble_, features, malignant, origin)


@cache
def shipped_model(recipe: Recipe = Recipe.DEFAULT) -> Model:
    """Return a model trained on the 569 public cases."""
    return Model.from_bytes((WEIGHTS / f"{recipe}.json").read_bytes())


@cache
def shipped_version(recipe: Recipe = Recipe.DEFAULT) -> str:
    """Return a name that changes whenever that model's weights do."""
    return f"wdbc-{recipe}-{hashlib.sha256((WEIGHTS / f'{recipe}.json').read_bytes()).hexdigest()[:8]}"


@cache
def _json() -> TypeAdapter[Model]:
    return TypeAdapter(Model)


def _leaning(probability: Floats) -> Floats:
    return 1.0 * (probability > MALIGNANT_ABOVE) - (probability < BENIGN_BELOW)


def _shape_terms(features: Floats) -> Floats:
    return np.column_stack([signed_root(features[:, LENGTH_POWER == 0]), np.ones(len(features))])
