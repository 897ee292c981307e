"""A visit as drafts and cases hold it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from pydantic import TypeAdapter

from clinic.drafts import Draft
from clinic.methods.cosmesis import findings
from clinic.records import Assessment, CaseRecord, Filing, Json, PatientDetails, Side, StoredFile, Upload
from medcore.cosmesis.visit import UNCONFIRMED, VIEWS, Visit, VisitResult


@dataclass(frozen=True)
class Work:
    """What was entered, and what it gave at the time."""

    visit: Visit
    result: VisitResult = UNCONFIRMED
    model_version: str = ""

    @staticmethod
    def of_case(case: CaseRecord) -> "Work":
        return _WORK.validate_python(
            {"visit": case.inputs, "result": case.result, "model_version": case.model_version}
        )

    @staticmethod
    def of_draft(draft: Draft) -> "Work":
        """Return the draft's work. A reopened case keeps its stored result until something is changed."""
        if "work" in draft.state:
            return _WORK.validate_python(draft.state["work"])
        return Work.of_case(draft.correcting) if draft.correcting else Work(Visit())

    def as_json(self) -> Json:
        return _WORK.dump_python(self, mode="json")


_WORK = TypeAdapter(Work)


def filing(
    work: Work,
    files: Mapping[str, StoredFile | Upload],
    decision: str = "",
    tags: Mapping[str, Json] | None = None,
) -> Filing:
    """Return the case to save, with the patient and date that the files' tags suggest."""
    tags = tags or {slot: file.details for slot, file in files.items() if isinstance(file, StoredFile)}
    told = [tags[view] for view in VIEWS if view in tags]
    named = [each for each in told if each.get("patient")]
    day = next((each["taken_on"] for each in told if each.get("taken_on")), None)
    stored, result, treatment = work.as_json(), work.result, work.visit.treatment
    outcome = result.suggestion.grade or ("ungraded" if result.measurements else "unconfirmed")
    return Filing(
        Assessment(
            stored["visit"],
            stored["result"],
            work.model_version,
            outcome,
            findings.headline(result),
            findings.priority(result),
        ),
        files,
        PatientDetails(named[0]["patient"], named[0]["name"]) if named else PatientDetails(""),
        Side.BOTH if treatment.surgery == "bilateral" else Side(treatment.side or ""),
        date.fromisoformat(day) if day else None,
        decision=decision,
        named_in_files=tuple(each["patient"] for each in named),
    )
