"""Opening a saved case, and what can happen to it afterwards.

Each change names the revision that the actor saw, so that a stale page cannot overwrite a colleague's work.
"""

from sqlalchemy import select
from sqlalchemy.orm import defer, lazyload

from clinic import audit, passwords, patients, revisions
from clinic.access import Actor, Role, acting, reading
from clinic.audit import Action
from clinic.methods import method
from clinic.records import CaseRecord, Change, PatientDetails, Status
from clinic.text import clean, clean_note, one_of
from db.models import Case, Revision
from medcore.errors import InputError


def get(
    actor: Actor, case_id: int, revision: int | None = None, *, exported_as: str | None = None
) -> CaseRecord:
    """Return the latest version of a case, or an earlier one."""
    with acting(actor, Role.VIEWER) as session:
        case = revisions.existing(session, case_id)
        record = revisions.record(session, case, revision)
        action = Action.EXPORT if exported_as else Action.VIEW
        audit.record(
            session, actor.id, action, f"{exported_as or 'case'}, version {record.change.number}", case
        )
        return record


def changes(actor: Actor, case_id: int) -> list[Change]:
    with reading(actor, Role.VIEWER) as session:
        query = select(Revision).filter_by(case_id=case_id).order_by(Revision.number)
        light = query.options(defer(Revision.inputs), defer(Revision.result), lazyload(Revision.attachments))
        return [revisions.change_of(revision) for revision in session.scalars(light)]


def visits(actor: Actor, identifier: str, kind: str) -> list[CaseRecord]:
    """Return a patient's cases of one kind, oldest first, without retracted ones."""
    with acting(actor, Role.VIEWER) as session:
        patient = patients.by_identifier(session, clean(identifier, "The patient's identifier"))
        if patient is None:
            return []
        audit.record(session, actor.id, Action.VIEW, f"{kind} visits", patient_id=patient.id)
        query = (
            select(Case).filter_by(patient_id=patient.id, kind=kind).where(Case.status != Status.RETRACTED)
        )
        found = session.scalars(query.order_by(Case.taken_on, Case.id)).all()
        return [revisions.record(session, case) for case in found]


def judged(actor: Actor, kind: str) -> list[CaseRecord]:
    """Return the cases to train on: those with a confirmed outcome or a signed conclusion."""
    signed = Case.status.in_([Status.SIGNED, Status.AMENDED]) & (Case.decision != "")
    query = select(Case).where(
        Case.kind == kind, Case.status != Status.RETRACTED, signed | (Case.confirmed != "")
    )
    with reading(actor, Role.ADMIN) as session:
        records = [revisions.record(session, case) for case in session.scalars(query.order_by(Case.id)).all()]
    with acting(actor, Role.ADMIN) as session:
        audit.record(session, actor.id, Action.VIEW, f"{len(records)} {kind} cases for training")
    return records


def sign(
    actor: Actor,
    case_id: int,
    seen_revision: int,
    password: str,
    *,
    decision: str | None = None,
    notes: str | None = None,
) -> None:
    """Sign and lock a draft case, with the signer's conclusion and notes if given."""
    passwords.verify(actor.name, password, "signature")
    with acting(actor, Role.CLINICIAN) as session:
        case = revisions.editable(session, case_id, seen_revision)
        if case.status != Status.DRAFT:
            raise InputError("This case is already signed.")
        signed = revisions.signature(actor, Status.SIGNED)
        if decision is not None:
            signed["decision"] = one_of(decision, method(case.kind).decisions, "The conclusion")
        if notes is not None:
            signed["notes"] = clean_note(notes)
        revisions.append(session, actor, case, "signed", **signed)


def move(
    actor: Actor, case_id: int, seen_revision: int, to: PatientDetails, reason: str, password: str
) -> None:
    """File a case under another patient. For a signed case this is a signed amendment."""
    reason = revisions.required_reason(reason)
    passwords.verify(actor.name, password, "signature")
    with acting(actor, Role.CLINICIAN) as session:
        case = revisions.editable(session, case_id, seen_revision)
        (patient,) = patients.find_or_create(session, [to])
        if patient.id == case.patient_id:
            raise InputError("The case is already filed under this patient.")
        audit.record(session, actor.id, Action.CHANGE, "moved away", case)
        signed = {} if case.status == Status.DRAFT else revisions.signature(actor, Status.AMENDED)
        revisions.append(session, actor, case, "moved", reason=reason, patient_id=patient.id, **signed)


def retract(actor: Actor, case_id: int, seen_revision: int, reason: str, password: str) -> None:
    """Mark a case as entered in error. It stays readable, and leaves lists, trends and counts."""
    reason = revisions.required_reason(reason)
    passwords.verify(actor.name, password, "signature")
    with acting(actor, Role.CLINICIAN) as session:
        case = revisions.editable(session, case_id, seen_revision)
        revisions.append(session, actor, case, "retracted", reason=reason, status=Status.RETRACTED)


def confirm_outcome(actor: Actor, case_id: int, seen_revision: int, confirmed: str, source: str = "") -> None:
    """Record what the case turned out to be. The signed result and its signature stay as they are."""
    source = clean_note(source, "The source")
    with acting(actor, Role.CLINICIAN) as session:
        case = revisions.editable(session, case_id, seen_revision)
        confirmed = one_of(confirmed, method(case.kind).confirmations, "The outcome")
        revisions.append(session, actor, case, "outcome recorded", reason=source, confirmed=confirmed)
