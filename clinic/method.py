"""What a method gives the clinic. History, signing, reports, FHIR and the API need nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from clinic.access import Actor
from clinic.records import CaseRecord, Filing, Json, Side, Upload
from medcore.errors import InputError

if TYPE_CHECKING:
    from clinic.jobs import RunningJob

Options = TypeVar("Options", bound=BaseModel)


@dataclass(frozen=True)
class Measure:
    """One value: a row of the report and a FHIR Observation."""

    code: str  # stable and lower-case, such as "vertical-cdr"
    label: str
    value: float | str
    unit: str = ""  # UCUM, such as "cm", "cm2" or "mm[Hg]"; empty for a ratio
    shown: str = ""  # the value as people read it, where two decimals and the unit would mislead
    interval: tuple[float, float] | None = None
    interval_label: str = "90% interval"
    side: Side = Side.NONE
    entered: bool = False  # typed in by a person, so FHIR must not credit it to the model


@dataclass(frozen=True)
class Findings:
    """A stored result in words and numbers. It must fit one page, and hold no patient identifier."""

    measures: Sequence[Measure]
    statements: Sequence[str] = ()  # criteria that fired, uncertainty, what was not assessed


@dataclass(frozen=True)
class Figure:
    """A picture for the report: JPEG or PNG bytes without metadata, or an Altair chart of fixed size."""

    caption: str
    content: Any


class Method(ABC):
    """One way of assessing a case. `clinic/methods/<kind>.py` exposes an instance as `METHOD`."""

    kind: str
    title: str  # names the page and the report, such as "Glaucoma screening"
    icon: str  # a Material symbol, such as ":material/visibility:"
    bring: str  # one sentence for the home page: what to upload and what comes back
    schema_version: int  # of the stored inputs and result

    # Each maps a stored code to the words shown.
    outcomes: Mapping[str, str]  # what the software can suggest
    decisions: Mapping[str, str]  # what the clinician can conclude
    confirmations: Mapping[str, str]  # what can be confirmed later
    decision_label: str = "Your conclusion"
    confirmation_label: str  # such as "Histology"

    submission_help: str  # the files and options that `submit` takes, for the API's description
    # Background work by name, started with `clinic.jobs.start`. It runs again after a crash.
    tasks: Mapping[str, Callable[["RunningJob"], Json]] = {}

    @abstractmethod
    def findings(self, case: CaseRecord) -> Findings:
        """Describe the stored result, without recomputing it."""

    @abstractmethod
    def figures(self, case: CaseRecord, files: Mapping[str, bytes]) -> Sequence[Figure]:
        """Draw up to four pictures. `files` has the originals by slot; private ones only if asked for."""

    @abstractmethod
    def agrees(self, outcome: str, verdict: str) -> bool | None:
        """Compare a suggestion with a decision or a confirmation; None if either makes no definite call."""

    @abstractmethod
    def submit(self, actor: Actor, uploads: Sequence[Upload], options: Json, blank: Filing) -> list[Filing]:
        """Analyse one patient's files for the HTTP API, as the page would.

        Return `blank`, which has the patient, date and notes, completed by `dataclasses.replace` once for
        each case. Raise `InputError` for bad files or unknown options.
        """

    @abstractmethod
    def warm_up(self) -> None:
        """Load weights and libraries, so that the first case after start-up is as quick as the next."""


def parse_options(model: type[Options], options: Json) -> Options:
    """Return a submission's options, or refuse with the first one that is wrong."""
    try:
        return model.model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"The option {'.'.join(map(str, first['loc']))} is wrong: {first['msg']}.") from None
