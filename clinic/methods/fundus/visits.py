"""A patient's confirmed, graded eyes over time."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from clinic import cases
from clinic.access import Actor
from clinic.methods.fundus import KIND, screening
from clinic.methods.fundus.screening import Screening
from clinic.records import StoredFile
from medcore.fundus.charts import Visit


@dataclass(frozen=True)
class PicturedVisit(Visit):
    file: StoredFile


def of_screening(screened: Screening, day: date, files: Mapping[str, StoredFile]) -> list[PicturedVisit]:
    """Return the eyes that may join a trend: those confirmed and graded."""
    return [
        PicturedVisit(day, one.eye, one.result, one.camera, one.model_version, files[slot])
        for slot, one in screened.photographs.items()
        if one.eye and one.result.graded
    ]


def others(actor: Actor, identifier: str, this_case: int | None) -> list[PicturedVisit]:
    """Return the eyes of the patient's other cases, oldest first."""
    return [
        visit
        for case in cases.visits(actor, identifier, KIND)
        if case.id != this_case
        for visit in of_screening(screening.of_case(case), case.taken_on, case.files)
    ]
