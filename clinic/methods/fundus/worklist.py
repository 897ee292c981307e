"""A batch's photographs, grouped into the cases that saving would make."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

import pandas as pd

from clinic import drafts, filing
from clinic.access import Actor
from clinic.drafts import Draft
from clinic.methods.fundus import entries
from clinic.methods.fundus.entries import Entry
from clinic.methods.fundus.screening import Screening
from clinic.records import Filing, Priority
from clinic.text import fold
from medcore import spreadsheet
from medcore.errors import InputError
from medcore.fundus.photograph import RESULT_COLUMNS, result_row, unreadable_row
from medcore.fundus.referral import Lines
from medcore.fundus.result import Eye

_COLUMNS = ("file", "patient_id", "taken_on", *RESULT_COLUMNS, "case_outcome", "asymmetry", "case", "model")
_JOIN = "+"  # between the slots in a filing's item


@dataclass(frozen=True)
class Proposal:
    """One case of a batch: a photograph, or a patient's right and left eye on one day.

    Its eyes are those shown in the worklist, which saving confirms. An unreadable file has no screening.
    """

    entries: tuple[Entry, ...]
    screening: Screening | None
    case_id: int | None = None
    question: str = ""  # about the eyes; it must be settled before the case is saved

    @property
    def priority(self) -> Priority:
        return self.screening.priority if self.screening else Priority.UNASSESSED

    @property
    def obstacle(self) -> str:
        """Why this cannot be saved as it stands, or ""."""
        for entry in self.entries:
            typed, tagged = entry.patient.identifier, entry.tags.patient_id
            if entry.unreadable:
                return entry.unreadable
            if self.left_out:
                return "Left out."
            if tagged and fold(tagged) != fold(typed):
                return f"The DICOM file belongs to patient {tagged}, so it cannot be saved to another."
            if not typed:
                return "Enter the patient's ID."
        return self.question

    @property
    def left_out(self) -> bool:
        return any(entry.details.get("left_out") for entry in self.entries)

    @property
    def questioned(self) -> bool:
        return any(entry.eye_question for entry in self.entries)

    @property
    def ready(self) -> bool:
        return self.case_id is None and not self.obstacle


def proposals(actor: Actor, draft: Draft) -> list[Proposal]:
    """Return the batch's cases: unsaved ones first, and referrals and ungradables first among them."""
    lines = entries.lines_for(draft)
    unsaved = {slot: as_shown(entry) for slot, entry in entries.of_draft(draft).items() if not entry.waiting}
    found = []
    for item, case_id in filing.saved_items(actor, draft.id).items():
        saved = tuple(unsaved.pop(slot) for slot in item.split(_JOIN))
        found.append(Proposal(saved, entries.screen(saved, lines), case_id))
    visits = defaultdict(list)
    for entry in unsaved.values():
        alone = Proposal((entry,), None)
        if entry.unreadable:
            found.append(alone)
        else:
            visit = fold(entry.patient.identifier), entry.taken_on or date.today()
            visits[entry.slot if alone.obstacle else visit].append(entry)
    found += [proposal for same in visits.values() for proposal in _pairs(same, lines)]
    return sorted(found, key=lambda one: (one.case_id is not None, one.priority, one.entries[0].slot))


def save(actor: Actor, draft_id: str, chosen: Sequence[Proposal]) -> dict[str, str]:
    """Save the proposals that are ready, unsigned. Return each refusal by its first slot."""
    filings = [
        entries.filing(
            one.entries, one.screening, Filing(item=_JOIN.join(sorted(e.slot for e in one.entries)))
        )
        for one in chosen
        if one.ready and one.screening
    ]
    return dict(_save_or_split(actor, draft_id, filings)) if filings else {}


def to_csv(actor: Actor, draft_id: str) -> str:
    """Return one row for each file, in the order uploaded."""
    draft = drafts.get(actor, draft_id)
    rows, lines = {}, entries.lines_for(draft)
    for proposal in proposals(actor, draft):
        for entry in proposal.entries:
            row = {"file": entry.file.name, "patient_id": entry.patient.identifier}
            if proposal.screening is None:
                rows[entry.slot] = row | unreadable_row(entry.unreadable)
                continue
            referral = proposal.screening.referral
            rows[entry.slot] = (
                row
                | result_row(entry.photograph, lines)
                | {
                    "taken_on": str(entry.taken_on or ""),
                    "eye": entry.photograph.eye or "",
                    "case_outcome": referral.outcome.label,
                    "asymmetry": "" if referral.asymmetry is None else f"{referral.asymmetry:.2f}",
                    "case": str(proposal.case_id or ""),
                    "model": entry.photograph.model_version,
                }
            )
    return spreadsheet.to_csv(pd.DataFrame([rows[slot] for slot in sorted(rows)], columns=_COLUMNS))


def as_shown(entry: Entry) -> Entry:
    """Return `entry` with the eye that the worklist proposes for it."""
    if entry.unreadable or entry.photograph.eye or entry.details.get("eye_unknown"):
        return entry
    return replace(entry, details=entry.details | {"eye": entry.likely_eye})


def _pairs(visit: list[Entry], lines: Lines) -> Iterator[Proposal]:
    """Pair a right with a left eye only where there is just one of each; otherwise ask.

    An ungradable photograph's eye is unknown too, and it must not leave its fellow to pass alone.
    """
    eyes = [entry.photograph.eye for entry in visit]
    if len(visit) == 1 or (len(visit) == 2 and set(eyes) == set(Eye)):
        pair = tuple(sorted(visit, key=lambda entry: entry.photograph.eye is Eye.OS))
        yield Proposal(pair, entries.screen(pair, lines))
        return
    if repeated := [eye for eye in Eye if eyes.count(eye) > 1]:
        question = f"Several photographs are marked {repeated[0].label.lower()}. Correct or untick one."
    else:
        question = "Choose the eye of each of this patient's photographs, or untick one."
    for entry in visit:
        yield Proposal((entry,), entries.screen([entry], lines), question=question)


def _save_or_split(actor: Actor, draft_id: str, filings: Sequence[Filing]) -> Iterator[tuple[str, str]]:
    """Save in one transaction; if that is refused, halve it, so that a bad case costs only itself."""
    try:
        filing.save(actor, draft_id, filings, finish=False)
    except InputError as error:
        if len(filings) == 1:
            yield next(iter(filings[0].files)), str(error)
        else:
            yield from _save_or_split(actor, draft_id, filings[: len(filings) // 2])
            yield from _save_or_split(actor, draft_id, filings[len(filings) // 2 :])
