"""The values that clinic operations take and return."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import IntEnum, StrEnum
from typing import Any

from medcore.errors import MedCoreError

Json = dict[str, Any]

DISCLAIMER = "Decision support for research and evaluation; not a certified medical device."


class NotFoundError(MedCoreError):
    """The thing asked for does not exist, or no longer does."""


class ConflictError(MedCoreError):
    """Someone else changed it first."""


class Side(StrEnum):
    NONE = ""
    LEFT = "left"
    RIGHT = "right"
    BOTH = "both"


class Status(StrEnum):
    DRAFT = "draft"
    SIGNED = "signed"
    AMENDED = "amended"
    RETRACTED = "retracted"


class Priority(IntEnum):
    """A case's place in the worklist; the lowest comes first."""

    URGENT = 0  # refer, likely malignant
    UNASSESSED = 1  # withheld, ungradable
    UNCERTAIN = 2  # borderline, inconclusive
    ROUTINE = 3


@dataclass(frozen=True)
class Upload:
    """A file on its way in. A private one is hidden until clicked and closed to read-only accounts."""

    name: str
    data: bytes = field(repr=False)
    private: bool = False

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True)
class StoredFile:
    id: str
    name: str
    size: int
    sha256: str
    private: bool
    details: Json = field(default_factory=dict)  # a draft's own notes on this file, such as its result


@dataclass(frozen=True)
class PatientDetails:
    """Who a case is about. The identifier decides; a name or birth date that contradicts it stops a save."""

    identifier: str
    name: str = ""
    born_on: date | None = None

    @property
    def label(self) -> str:
        return f"{self.identifier} · {self.name}" if self.name else self.identifier


@dataclass(frozen=True)
class Assessment:
    """A method's answer, stored as it is and never recomputed."""

    inputs: Json
    result: Json
    model_version: str
    outcome: str  # a key of `Method.outcomes`
    headline: str  # the answer in one line, with no patient identifier
    priority: Priority


@dataclass(frozen=True)
class Filing:
    """One case to save."""

    assessment: Assessment | None = None
    files: Mapping[str, StoredFile | Upload] = field(default_factory=dict)  # by slot, such as "OD"
    patient: PatientDetails = PatientDetails("")
    side: Side = Side.NONE
    taken_on: date | None = None  # today, if left out
    notes: str = ""
    decision: str = ""  # a key of `Method.decisions`
    item: str = ""  # tells apart the cases of one draft, such as a row number; never a patient identifier
    named_in_files: tuple[str, ...] = ()  # patient identifiers in the files' tags; another one stops the save


@dataclass(frozen=True)
class CaseSummary:
    """A line in a list of cases."""

    id: int
    kind: str
    patient_id: int
    patient: PatientDetails
    author: str
    side: Side
    taken_on: date
    status: Status
    outcome: str
    headline: str
    priority: Priority
    decision: str
    confirmed: str


@dataclass(frozen=True)
class Change:
    """How a revision came about."""

    number: int
    event: str
    author: str
    at: datetime
    reason: str


@dataclass(frozen=True)
class CaseRecord(CaseSummary):
    """A case as one of its revisions holds it."""

    uuid: str
    change: Change
    latest_revision: int
    latest_patient_id: int
    retracted: bool  # now, whichever revision this is
    signer: str
    signed_at: datetime | None
    notes: str
    schema_version: int
    model_version: str
    inputs: Json
    result: Json
    files: Mapping[str, StoredFile]

    @property
    def locked(self) -> bool:
        return self.status is not Status.DRAFT

    @property
    def superseded(self) -> bool:
        return self.change.number != self.latest_revision
