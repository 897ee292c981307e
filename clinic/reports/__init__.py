"""A case as a one-page PDF."""

import json
import threading
from collections.abc import Sequence

from clinic import cases, files, settings, wording
from clinic.access import Actor, ClinicSettings
from clinic.method import Figure, Measure
from clinic.methods import method
from clinic.records import DISCLAIMER, CaseRecord, Json, Side, Status
from clinic.reports import typesetting

_rendering = threading.Semaphore(2)


def pdf(actor: Actor, case_id: int, version: int | None = None, *, with_private: bool = False) -> bytes:
    """Return the report. Private photographs are left out unless asked for, which needs a clinician."""
    exported_as = "report with photographs" if with_private else "report"
    if with_private:
        files.require_private_access(actor)
    case = cases.get(actor, case_id, version, exported_as=exported_as)
    wanted = {slot: file for slot, file in case.files.items() if with_private or not file.private}
    originals = {slot: files.read(actor, file.id).data for slot, file in wanted.items()}
    amendments = [
        c for c in cases.changes(actor, case_id)[: case.change.number] if c.event in ("amended", "moved")
    ]
    reason = amendments[-1].reason if amendments and case.status is Status.AMENDED else ""
    with _rendering:
        figures = method(case.kind).figures(case, originals)
        pictures = [typesetting.picture(figure.content) for figure in figures]
        return typesetting.render(json.dumps(_content(case, figures, reason), ensure_ascii=False), pictures)


def warm_up() -> None:
    typesetting.picture({"mark": "point", "data": {"values": [{}]}})
    typesetting.can_print("é")


def _content(case: CaseRecord, figures: Sequence[Figure], amendment: str) -> Json:
    chosen = method(case.kind)
    findings = chosen.findings(case)
    facts = [
        ("Patient", case.patient.identifier),
        ("Name", case.patient.name),
        ("Born", wording.day(case.patient.born_on) if case.patient.born_on else ""),
        ("Date", wording.day(case.taken_on)),
        ("Side", case.side.capitalize()),
        ("Case", f"{case.id}, version {case.change.number}"),
    ]
    remarks = [*wording.verdicts(case), ("Notes", case.notes), ("Reason for amendment", amendment)]
    return {
        "title": chosen.title,
        "clinic": settings.load(ClinicSettings).name,
        "standing": wording.standing(case),
        "facts": [fact for fact in facts if fact[1]],
        "headline": case.headline,
        "statements": list(findings.statements),
        "measures": [
            (_label(each), wording.value(each), wording.interval(each)) for each in findings.measures
        ],
        "column_break": _column_break(findings.measures),
        "captions": [figure.caption for figure in figures],
        "remarks": [(label, " ".join(text.split())) for label, text in remarks if text],
        "signature": wording.signature(case),
        "footer": f"Model {case.model_version}. {DISCLAIMER}",
    }


def _column_break(measures: Sequence[Measure]) -> int:
    """Give each side its own column, so that one eye's value is not read as the other's."""
    sides = [measure.side for measure in measures]
    if Side.LEFT in sides and Side.RIGHT in sides:
        return max(sides.index(Side.LEFT), sides.index(Side.RIGHT))
    return (len(measures) + 1) // 2


def _label(measure: Measure) -> str:
    return f"{measure.label}, {measure.side}" if measure.side in (Side.LEFT, Side.RIGHT) else measure.label
