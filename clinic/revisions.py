"""Reading and appending a case's revisions, inside an operation's transaction."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from clinic import audit, files
from clinic.access import Actor
from clinic.patients import details_of
from clinic.records import (
    CaseRecord,
    CaseSummary,
    Change,
    ConflictError,
    NotFoundError,
    PatientDetails,
    Priority,
    Side,
    Status,
)
from clinic.text import clean_note
from db.models import Attachment, Case, File, Patient, Revision, Snapshot, now
from db.queries import by_id
from medcore.errors import InputError

LISTED = (*Snapshot.__annotations__, "patient_id")
_CARRIED = (*LISTED, "signer_id", "signed_at", "notes", "schema_version", "model_version", "inputs", "result")


def existing(session: Session, case_id: int) -> Case:
    case = by_id(session, Case, case_id)
    if case is None:
        raise NotFoundError("There is no such case. Look for it in the history.")
    return case


def editable(session: Session, case_id: int, seen_revision: int) -> Case:
    """Return the case, if it is still as the actor last saw it."""
    case = existing(session, case_id)
    if case.revision != seen_revision:
        change = revision_of(session, case)
        raise ConflictError(
            f"{change.author.name} changed this case ({change.event}) while you had it open. "
            "Your change was not saved: review the current version first."
        )
    if case.status == Status.RETRACTED:
        raise InputError("This case was retracted, so it cannot be changed.")
    return case


def revision_of(session: Session, case: Case, number: int | None = None) -> Revision:
    if number is not None and not 0 < number <= case.revision:
        raise NotFoundError("This case has no such version.")
    return session.scalars(select(Revision).filter_by(case_id=case.id, number=number or case.revision)).one()


def signature(actor: Actor, status: Status) -> dict[str, Any]:
    return {"status": status, "signer_id": actor.id, "signed_at": now()}


def required_reason(reason: str) -> str:
    reason = clean_note(reason, "The reason")
    if not reason:
        raise InputError("Give the reason for this change.")
    return reason


def append(
    session: Session,
    actor: Actor,
    case: Case,
    event: str,
    *,
    reason: str = "",
    attached: Mapping[str, File] | None = None,
    **changes: Any,
) -> None:
    """Add a revision that differs from the last by `changes`, and audit it."""
    if case.revision:
        last = revision_of(session, case)
        changes = {name: getattr(last, name) for name in _CARRIED} | changes
        if attached is None:
            attached = {attachment.slot: attachment.file for attachment in last.attachments}
    case.revision += 1
    for name in LISTED:
        setattr(case, name, changes[name])
    session.add(
        Revision(
            case_id=case.id,
            number=case.revision,
            event=event,
            reason=reason,
            author_id=actor.id,
            created_at=now(),
            attachments=[Attachment(slot=slot, file=file) for slot, file in (attached or {}).items()],
            **changes,
        )
    )
    audit.record(session, actor.id, audit.Action.CHANGE, f"{event}, version {case.revision}", case)


def summary(case: Case) -> CaseSummary:
    return CaseSummary(**_listed(case, case, details_of(case.patient)))


def change_of(revision: Revision) -> Change:
    return Change(revision.number, revision.event, revision.author.name, revision.created_at, revision.reason)


def record(session: Session, case: Case, number: int | None = None) -> CaseRecord:
    revision = revision_of(session, case, number)
    patient = session.get(Patient, revision.patient_id)
    return CaseRecord(
        **_listed(case, revision, details_of(patient) if patient else PatientDetails("(erased patient)")),
        uuid=case.uuid,
        change=change_of(revision),
        latest_revision=case.revision,
        latest_patient_id=case.patient_id,
        retracted=case.status == Status.RETRACTED,
        signer=revision.signer.name if revision.signer else "",
        signed_at=revision.signed_at,
        notes=revision.notes,
        schema_version=revision.schema_version,
        model_version=revision.model_version,
        inputs=revision.inputs,
        result=revision.result,
        files={attachment.slot: files.describe(attachment.file) for attachment in revision.attachments},
    )


def _listed(case: Case, state: Case | Revision, patient: PatientDetails) -> dict[str, Any]:
    return {name: getattr(state, name) for name in LISTED} | {
        "id": case.id,
        "kind": case.kind,
        "author": case.author.name,
        "patient": patient,
        "side": Side(state.side),
        "status": Status(state.status),
        "priority": Priority(state.priority),
    }
