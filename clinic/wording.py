"""How a case's facts are put into words, the same on pages, reports and exports."""

from datetime import date, datetime

from clinic.method import Measure
from clinic.methods import method
from clinic.records import CaseRecord, CaseSummary, Priority, Status

STATUS = {
    Status.DRAFT: "Unsigned",
    Status.SIGNED: "Signed",
    Status.AMENDED: "Amended",
    Status.RETRACTED: "Retracted",
}
PRIORITY = {
    Priority.URGENT: "Urgent",
    Priority.UNASSESSED: "Needs review",
    Priority.UNCERTAIN: "Uncertain",
    Priority.ROUTINE: "Routine",
}
_UNITS = {"cm2": "cm²", "mm[Hg]": "mmHg", "deg": "°"}


def day(when: date) -> str:
    """Spell the month, since 01/02 means two different days."""
    return f"{when.day} {when:%b %Y}"


def moment(when: datetime) -> str:
    local = when.astimezone()
    return f"{day(local)}, {local:%H:%M %Z}"


def value(measure: Measure) -> str:
    if measure.shown or isinstance(measure.value, str):
        return measure.shown or str(measure.value)
    return f"{measure.value:.2f} {_UNITS.get(measure.unit, measure.unit)}".strip()


def interval(measure: Measure) -> str:
    return "{} {:.2f} to {:.2f}".format(measure.interval_label, *measure.interval) if measure.interval else ""


def verdicts(case: CaseSummary) -> list[tuple[str, str]]:
    """Return the clinician's conclusion and the confirmed outcome, where recorded, as label and text."""
    chosen = method(case.kind)
    given = [
        ("Clinician's conclusion", case.decision, chosen.decisions),
        (chosen.confirmation_label, case.confirmed, chosen.confirmations),
    ]
    differs = " (differs from the suggestion)"
    return [
        (label, words[code] + (differs if chosen.agrees(case.outcome, code) is False else ""))
        for label, code, words in given
        if code
    ]


def standing(case: CaseRecord) -> str:
    """Return the warning that a version needs, or nothing for a current signed one."""
    if case.retracted:
        return "Retracted: entered in error, do not use"
    if case.superseded:
        return f"Superseded: this is version {case.change.number} of {case.latest_revision}"
    return "Preliminary: not signed" if case.status is Status.DRAFT else ""


def signature(case: CaseRecord) -> str:
    if not case.signed_at:
        return "Not signed"
    verb = "Amended and signed" if case.status is Status.AMENDED else "Signed"
    return f"{verb} by {case.signer} on {moment(case.signed_at)}"
