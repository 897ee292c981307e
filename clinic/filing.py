"""Turning a draft or a submission into cases, exactly once."""

import uuid
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import select
from sqlalchemy.orm import Session

from clinic import drafts, files, passwords, patients, revisions
from clinic.access import Actor, Role, acting, reading
from clinic.methods import method
from clinic.records import CaseRecord, ConflictError, Filing, Json, Side, Status, Upload
from clinic.text import clean_note, fold, one_of
from db.models import Case, Draft, File, Patient
from medcore.errors import InputError

MAX_CASES_AT_ONCE = 2000
_CLOCK_SLACK = timedelta(days=1)  # the server and the camera may be in different time zones


def save(
    actor: Actor,
    draft_id: str,
    filings: Sequence[Filing],
    *,
    finish: bool = True,
    password: str | None = None,
) -> list[int]:
    """Save all the cases or none, and return their ids.

    An item that this draft already saved is not saved again. `finish` removes the draft, so pass False
    while it has unsaved items. With `password`, the cases are signed too.
    """
    if password is not None:
        passwords.verify(actor.name, password, "signature")
    with acting(actor, Role.CLINICIAN) as session:
        saved = _saved_items(session, actor, draft_id)
        new = _not_yet_saved(session, filings, saved)
        is_finished = session.get(Draft, draft_id) is None  # as by the first of two clicks
        if new or not is_finished:
            draft = drafts.owned(session, actor, draft_id)
            if draft.case_id:
                raise InputError("This is a correction of a saved case. Save it as a new version of it.")
            saved |= _file(session, actor, draft.kind, draft_id, new, signed=password is not None)
            if finish:
                drafts.remove(session, draft)
        return [saved[filing.item].id for filing in filings]


def saved_items(actor: Actor, draft_id: str) -> dict[str, int]:
    """Return the case id of each `Filing.item` that the draft has saved so far."""
    with reading(actor, Role.CLINICIAN) as session:
        return {item: case.id for item, case in _saved_items(session, actor, draft_id).items()}


def save_correction(
    actor: Actor, draft_id: str, filing: Filing, *, reason: str = "", password: str | None = None
) -> int:
    """Append a reopened case's new version. A signed case needs a reason and a new signature."""
    if password is not None:
        passwords.verify(actor.name, password, "signature")
    with acting(actor, Role.CLINICIAN) as session:
        draft = drafts.owned(session, actor, draft_id)
        case = revisions.editable(session, draft.case_id or 0, draft.base_revision or 0)
        (content,) = _contents(session, actor, case.kind, [filing])
        if case.status == Status.DRAFT:
            revisions.append(session, actor, case, "corrected", **content)
            if password is not None:
                revisions.append(session, actor, case, "signed", **revisions.signature(actor, Status.SIGNED))
        else:
            reason = revisions.required_reason(reason)
            if password is None:
                raise InputError("This case is signed. Enter your password to sign the amendment.")
            content |= revisions.signature(actor, Status.AMENDED)
            revisions.append(session, actor, case, "amended", reason=reason, **content)
        drafts.remove(session, draft)
        return case.id


def submit(
    actor: Actor, kind: str, uploads: Sequence[Upload], options: Json, blank: Filing, request_key: str = ""
) -> list[int]:
    """Analyse files and save unsigned cases. Repeating a request with its `request_key` saves nothing new."""
    with reading(actor, Role.CLINICIAN):
        chosen = method(kind)
    filings = chosen.submit(actor, uploads, options, blank)
    origin = passwords.digest(f"{actor.id} {kind} {request_key or uuid.uuid4()}")
    with acting(actor, Role.CLINICIAN) as session:
        saved = _saved_items(session, actor, origin)
        if saved and set(saved) != {filing.item for filing in filings}:
            raise ConflictError("This key was used for a different submission. Use a new key.")
        saved |= _file(session, actor, kind, origin, _not_yet_saved(session, filings, saved))
        return [saved[filing.item].id for filing in filings]


def _not_yet_saved(session: Session, filings: Sequence[Filing], saved: Mapping[str, Case]) -> list[Filing]:
    if not 0 < len(filings) <= MAX_CASES_AT_ONCE:
        raise InputError(f"Choose between 1 and {MAX_CASES_AT_ONCE:,} cases to save at once.")
    if len({filing.item for filing in filings}) < len(filings):
        raise ValueError("each filing of a draft needs its own item")
    for filing in filings:
        if (case := saved.get(filing.item)) and not _is_repeat(revisions.record(session, case, 1), filing):
            raise ConflictError(
                f"This was already saved, with other details, as case {case.id}. Correct it there."
            )
    return [filing for filing in filings if filing.item not in saved]


def _is_repeat(first: CaseRecord, filing: Filing) -> bool:
    """Tell a second click from a different case under the same key, which must not pass as saved."""
    return (
        filing.assessment is not None
        and first.headline == filing.assessment.headline
        and first.inputs == to_jsonable_python(filing.assessment.inputs)
        and fold(first.patient.identifier) == fold(filing.patient.identifier)
        and filing.taken_on in (None, first.taken_on)
        and (first.side, first.decision, first.notes)
        == (filing.side, filing.decision, clean_note(filing.notes))
        and {file.sha256 for file in first.files.values()} == {file.sha256 for file in filing.files.values()}
    )


def _saved_items(session: Session, actor: Actor, origin: str) -> dict[str, Case]:
    return {
        case.item: case for case in session.scalars(select(Case).filter_by(origin=origin, author_id=actor.id))
    }


def _file(
    session: Session, actor: Actor, kind: str, origin: str, new: Sequence[Filing], signed: bool = False
) -> dict[str, Case]:
    """Make a case of each filing, and return them by item."""
    standing: Json = {"confirmed": ""} | (
        revisions.signature(actor, Status.SIGNED) if signed else {"status": Status.DRAFT}
    )
    contents = [content | standing for content in _contents(session, actor, kind, new)]
    shared = {"kind": kind, "author_id": actor.id, "revision": 0, "origin": origin}
    made = {}
    for filing, content in zip(new, contents, strict=True):
        listed = {name: content[name] for name in revisions.LISTED}
        made[filing.item] = Case(uuid=str(uuid.uuid4()), item=filing.item, **shared, **listed)
    session.add_all(made.values())
    session.flush()  # once for the whole batch, to number its cases
    for case, content in zip(made.values(), contents, strict=True):
        revisions.append(session, actor, case, "saved and signed" if signed else "saved", **content)
    return made


def _contents(session: Session, actor: Actor, kind: str, filings: Sequence[Filing]) -> list[dict[str, Any]]:
    people = patients.find_or_create(session, [filing.patient for filing in filings])
    return [_content(session, actor, kind, *pair) for pair in zip(filings, people, strict=True)]


def _content(session: Session, actor: Actor, kind: str, filing: Filing, patient: Patient) -> dict[str, Any]:
    """Check a filing, store its files, and return the revision's fields."""
    assessment, chosen = filing.assessment, method(kind)
    if assessment is None or assessment.outcome not in chosen.outcomes:
        raise ValueError(f"a {kind} filing needs an assessment with one of the method's outcomes")
    taken_on = filing.taken_on or date.today()
    if taken_on > date.today() + _CLOCK_SLACK:
        raise InputError(f"The date {taken_on} is in the future. Correct it.")
    for named in filing.named_in_files:
        if named and fold(named) != patient.folded_identifier:
            raise InputError(
                f"The file says that it belongs to patient {named}, not {patient.identifier}. "
                "Nothing was saved: check the patient and the file."
            )
    attached: dict[str, File] = {
        slot: files.store(session, file)
        if isinstance(file, Upload)
        else files.permitted(session, actor, file.id)[0]
        for slot, file in filing.files.items()
    }
    return vars(assessment) | {
        "attached": attached,
        "priority": int(assessment.priority),
        "patient_id": patient.id,
        "side": Side(filing.side),
        "taken_on": taken_on,
        "notes": clean_note(filing.notes),
        "decision": one_of(filing.decision, chosen.decisions, "The conclusion"),
        "schema_version": chosen.schema_version,
    }
