"""Which model scores a table in this clinic, and how its rows become cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from pydantic import TypeAdapter

from clinic import local_models, settings
from clinic.access import Actor
from clinic.filing import MAX_CASES_AT_ONCE
from clinic.records import Assessment, Filing, Json, Priority, Side, Upload
from clinic.text import clean
from medcore.fna.analysis import Analysis, analyse
from medcore.fna.explanation import Backdrop, Explainer, MassResult, Outcome, outcomes
from medcore.fna.features import NAMES, Origin, plain
from medcore.fna.model import Model, Recipe, shipped_model, shipped_version
from medcore.fna.table import MassTable, read_masses

KIND = "fna"
TABLE, MICROGRAPH = "table", "micrograph"  # file slots
MAX_ROWS = MAX_CASES_AT_ONCE

PRIORITIES = {
    Outcome.UNLIKE: Priority.URGENT,
    Outcome.MALIGNANT: Priority.URGENT,
    Outcome.UNUSABLE: Priority.UNASSESSED,
    Outcome.INCONCLUSIVE: Priority.UNCERTAIN,
    Outcome.BENIGN: Priority.ROUTINE,
}
RESULT = TypeAdapter(MassResult)
_BACKDROP = TypeAdapter(Backdrop)
_SIDES = {
    word: side
    for side in (Side.LEFT, Side.RIGHT)
    for word in (side[0], f"{side[0]}t", side.value, f"{side}breast", f"{side}side")
}


@dataclass(frozen=True)
class FnaCheck:
    """The shipped version that this laboratory has checked on its own cases, and on how many."""

    version: str = ""
    cases: int = 0


@dataclass(frozen=True)
class Scorer:
    """A model by version, and whether its calls are free of the magnification guard."""

    version: str
    checked: bool

    @property
    def model(self) -> Model:
        return _model(self.version)

    @property
    def explainer(self) -> Explainer:
        return _explainer(self.version)


@dataclass(frozen=True)
class Batch:
    """A table with its results."""

    table: MassTable
    scorer: Scorer
    analysis: Analysis

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return outcomes(self.analysis)

    @cached_property
    def review_order(self) -> list[int]:
        """Row numbers from 0: masses unlike any seen, then by outcome and falling probability."""
        rank = [list(Outcome).index(outcome) for outcome in self.outcomes]
        return np.lexsort((-self.analysis.rows["p_malignant"].fillna(0), rank)).tolist()

    def results(self, rows: Sequence[int]) -> list[MassResult]:
        return self.scorer.explainer.results(self.analysis, self.table.features, rows)

    def stated(self, role: str) -> list[str]:
        """Return what the table's own column for `role` says in each row, or blanks."""
        column = self.table.column_for(role)
        values = self.table.cells[column].tolist() if column else [""] * len(self.table.ids)
        return [_SIDES.get(plain(value), Side.NONE).value for value in values] if role == "side" else values

    def filings(self, blanks: Mapping[int, Filing], details: Mapping[int, Json]) -> list[Filing]:
        """Complete each row's filing, given its site and accession number. Each keeps only its own row."""
        rows = list(blanks)
        backdrop = {"backdrop": _BACKDROP.dump_python(self.scorer.explainer.backdrop, mode="json")}
        filings = []
        for row, result, file in zip(rows, self.results(rows), self.table.row_files(rows), strict=True):
            values = [None if np.isnan(value) else value for value in self.table.features[row].tolist()]
            inputs = {"mass": self.table.ids[row], "features": dict(zip(NAMES, values, strict=True))}
            assessment = Assessment(
                inputs | specimen(details[row]),
                RESULT.dump_python(replace(result, backdrop=None), mode="json")
                | (backdrop if result.backdrop else {}),
                self.scorer.version,
                result.outcome.value,
                result.headline,
                PRIORITIES[result.outcome],
            )
            files = {TABLE: Upload("mass.csv", file)}
            filings.append(replace(blanks[row], assessment=assessment, files=files, item=str(row)))
        return filings


def specimen(details: Json) -> Json:
    """Return the checked site and accession number among `details`."""
    words = {"site": "The site", "accession": "The accession number"}
    return {key: clean(str(details.get(key) or ""), what) for key, what in words.items()}


def read(data: bytes) -> MassTable:
    return read_masses(data, max_rows=MAX_ROWS)


def scorer_for(actor: Actor, table: MassTable, recipe: str = Recipe.DEFAULT) -> Scorer:
    """Choose the active local model if the rows were measured as its own were, or else a shipped one."""
    origin = Origin.MICROGRAPH if table.from_micrograph.mean() > 0.5 else Origin.TABLE
    for local in local_models.versions(actor, KIND):
        if local.active and local.report["origin"] == origin and recipe == Recipe.DEFAULT:
            return Scorer(local.version, local.report["own_cases"])
    version = shipped_version(Recipe(recipe))
    return Scorer(version, settings.load(FnaCheck).version == version)


def score(table: MassTable, scorer: Scorer) -> Batch:
    return Batch(table, scorer, analyse(table, scorer.model, checked=scorer.checked))


def identifiers(table: MassTable) -> list[str]:
    """Return what may name patients. A draft lists these so that erasing a patient finds its table."""
    named = [column for role in ("patient", "id") if (column := table.column_for(role))]
    own_ids = [each for number, each in enumerate(table.ids, 1) if each != str(number)]
    return sorted({*own_ids, *table.cells[named].to_numpy(object).ravel()} - {""})


@lru_cache(maxsize=4)
def _model(version: str) -> Model:
    shipped = {shipped_version(recipe): recipe for recipe in Recipe}
    return (
        shipped_model(shipped[version])
        if version in shipped
        else Model.from_bytes(local_models.weights(version))
    )


@lru_cache(maxsize=4)
def _explainer(version: str) -> Explainer:
    return Explainer(_model(version))
