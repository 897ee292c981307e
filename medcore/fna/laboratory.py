"""A laboratory's confirmed cases: checking the shipped model on them, and training a local one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from medcore.errors import InputError
from medcore.fna.arrays import Flags, Floats, Indices
from medcore.fna.features import LABELS, RADIUS, WORST, Origin
from medcore.fna.model import Model, shipped_model, train_model
from medcore.fna.recipes import make_folds
from medcore.fna.table import MassTable
from medcore.fna.validation import Performance, performance, pooled

MAX_CONFIRMED_ROWS = 5_000
MIN_PATIENTS = 50  # in each class
FOLDS = 5
MAX_WRONG_CALLS = 0.02  # of either class
SAME_MAGNIFICATION = (0.9, 1.1)


@dataclass(frozen=True)
class ConfirmedCases:
    """Sound, distinct, labelled rows. `patients` are codes; `left_out` has other rows' ids and faults."""

    features: Floats
    malignant: Flags
    patients: Indices
    origin: Origin
    left_out: tuple[tuple[str, str], ...]

    @property
    def public(self) -> Flags:
        """True for each row that trained the shipped model."""
        return shipped_model().score(self.features, checked=True).seen

    def too_few(self) -> str:
        """Return what is lacking if either class has under `MIN_PATIENTS` patients, or else ""."""
        benign, malignant = (len(set(self.patients[self.malignant == kind])) for kind in (False, True))
        if min(benign, malignant) >= MIN_PATIENTS:
            return ""
        return (
            f"At least {MIN_PATIENTS} patients are needed in each class; "
            f"there are {benign} benign and {malignant} malignant."
        )


@dataclass(frozen=True)
class Check:
    """The shipped model on a laboratory's cases. No `objections` lets the magnification guard be lifted."""

    performance: Performance
    objections: tuple[str, ...]


@dataclass(frozen=True)
class Comparison:
    """A local model's cross-validation, beside the shipped model's results where it may score the rows."""

    local: Performance
    shipped: Performance | None
    features: tuple[str, ...]
    origin: Origin
    own_cases: bool  # most rows are the laboratory's, so the magnification guard is not needed


def labels_in(table: MassTable, column: str) -> list[str]:
    """Return the two labels of a diagnosis column, in lower case."""
    labels = sorted(set(table.cells[column][table.sound].str.casefold()) - {""})
    if len(labels) != 2:
        raise InputError(
            f"The diagnosis column must hold two labels, but “{column}” has {len(labels)}. "
            "Choose another column, or leave unconfirmed rows blank."
        )
    return labels


def confirmed_cases(
    table: MassTable, diagnosis: str, malignant_label: str, patient: str | None = None
) -> ConfirmedCases:
    """Take the cases from `table`, given its `diagnosis` column and which of `labels_in` means malignant.

    Without a `patient` column, rows that share an id are taken to be one patient's.
    """
    if malignant_label not in labels_in(table, diagnosis):
        raise InputError(f"No row is labelled “{malignant_label}”. State which label means malignant.")
    labels = table.cells[diagnosis].str.casefold().to_numpy(object)
    reasons = np.array(table.faults, object)
    reasons[table.sound & (labels == "")] = "It has no diagnosis."
    kept = np.flatnonzero(reasons == "")
    reasons[kept[pd.DataFrame(table.features[kept]).duplicated()]] = "It repeats an earlier row's values."
    kept = np.flatnonzero(reasons == "")
    if len(set(table.from_micrograph[kept])) > 1:
        raise InputError("Rows measured in MedCore are mixed with others. Upload one kind at a time.")
    features, malignant = table.features[kept], labels[kept] == malignant_label
    if malignant.all() or not malignant.any():
        raise InputError("Only one class is left once repeated rows are removed. Check the diagnoses.")
    size = features[:, WORST][:, RADIUS]
    if np.median(size[malignant]) < np.median(size[~malignant]):
        raise InputError(
            f"The masses labelled “{malignant_label}” have the smaller nuclei, so the labels look reversed. "
            "Check which label means malignant."
        )
    names = (table.cells[patient] if patient else pd.Series(table.ids)).str.casefold().to_numpy(object)
    patients = pd.factorize(np.where(names == "", np.arange(len(names)), names))[0][kept]
    origin = Origin.MICROGRAPH if table.from_micrograph[kept[0]] else Origin.TABLE
    left_out = tuple((table.ids[row], reasons[row]) for row in np.flatnonzero(reasons != ""))
    return ConfirmedCases(features, malignant, patients, origin, left_out)


def check_shipped(cases: ConfirmedCases) -> Check | None:
    """Score `cases` with the shipped model and no magnification guard; None if it may not score them."""
    model = shipped_model()
    if cases.origin != model.origin:
        return None
    scores = model.score(cases.features, checked=True)
    result = performance([scores], cases.malignant)
    scale = float(np.median(model.apparent_magnification(cases.features)))
    seen, limit = int(scores.seen.sum()), f"{MAX_WRONG_CALLS:.0%}"
    objections = {
        f"{seen} rows are public cases that trained the model. Upload only your own.": seen > 0,
        cases.too_few(): bool(cases.too_few()),
        f"More than {limit} of the cancers were called benign.": result.missed_cancers[0] > MAX_WRONG_CALLS,
        f"More than {limit} of the benign masses were called malignant.": result.false_alarms[0]
        > MAX_WRONG_CALLS,
        f"Lengths are about {scale:.2g} times the public table's for nuclei of these shapes.": not (
            SAME_MAGNIFICATION[0] <= scale <= SAME_MAGNIFICATION[1]
        ),
    }
    return Check(result, tuple(words for words, applies in objections.items() if applies))


def train_local(
    cases: ConfirmedCases,
    *,
    select_features: bool = False,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> tuple[Model, Comparison]:
    """Cross-validate the default recipe with each patient in one fold, then train it on all `cases`."""
    if lacking := cases.too_few():
        raise InputError(lacking)

    def train(rows: Indices) -> Model:
        return train_model(
            cases.features[rows],
            cases.malignant[rows],
            select_features=select_features,
            patients=cases.patients[rows],
            origin=cases.origin,
        )

    folds = []
    for done, (rows, held_out) in enumerate(make_folds(cases.malignant, FOLDS, 0, cases.patients), 1):
        folds.append((held_out, train(rows).score(cases.features[held_out], checked=True)))
        progress(done, FOLDS + 1)
    model, check = train(np.arange(len(cases.features))), check_shipped(cases)
    return model, Comparison(
        performance([pooled(folds)], cases.malignant),
        check.performance if check else None,
        tuple(LABELS[column] for column in model.ensemble.scaling.columns),
        cases.origin,
        bool(cases.public.mean() < 0.5),
    )
