"""Erasing a patient."""

from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from clinic import audit, drafts, passwords, patients
from clinic.access import Actor, Role, acting, reading
from clinic.environment import database
from clinic.text import fold
from db.engine import StorageError
from db.models import Attachment, Case, Draft, Patient, Revision
from db.queries import delete_unused_files
from medcore.errors import InputError

BACKUPS_REMAIN = "Earlier backups and exported reports still hold this patient."


@dataclass(frozen=True)
class Extent:
    cases: int
    drafts: int


def extent(actor: Actor, patient_id: int) -> Extent:
    """Say what erasing the patient would remove."""
    with reading(actor, Role.ADMIN) as session:
        patient = patients.existing(session, patient_id)
        case_ids = session.scalars(select(Case.id).filter_by(patient_id=patient_id)).all()
        return Extent(len(case_ids), len(_drafts_about(session, patient)))


def erase(actor: Actor, patient_id: int, typed_identifier: str, password: str) -> None:
    """Remove the patient with every case, version, file and draft about them, leaving no bytes in SQLite."""
    passwords.verify(actor.name, password, "erasure")
    with acting(actor, Role.ADMIN) as session:
        patient = patients.existing(session, patient_id)
        if fold(typed_identifier) != patient.folded_identifier:
            raise InputError("The identifier that you typed is not this patient's. Nothing was erased.")
        for draft in _drafts_about(session, patient):
            drafts.remove(session, draft)
        theirs = Case.patient_id == patient_id
        file_ids = set(session.scalars(select(Attachment.file_id).join(Revision).join(Case).where(theirs)))
        for case in session.scalars(select(Case).where(theirs)).all():
            audit.record(session, actor.id, audit.Action.ERASURE, "case", case)
        session.execute(delete(Case).where(theirs))
        session.delete(patient)
        delete_unused_files(session, file_ids)
        audit.record(session, actor.id, audit.Action.ERASURE, "patient", patient_id=patient_id)
    try:
        database().scrub()
    except StorageError as error:
        raise StorageError(
            "The patient is erased, but traces may remain in the database's file, because the disk is full "
            "or another program is reading it. Put that right, then run `medcore compact`."
        ) from error


def _drafts_about(session: Session, patient: Patient) -> list[Draft]:
    """Find corrections of the patient's cases, batches that those came from, and drafts addressed to them."""
    cases = session.execute(select(Case.id, Case.origin).filter_by(patient_id=patient.id)).all()
    case_ids, origins = {case.id for case in cases}, {case.origin for case in cases}
    return [
        draft
        for draft in session.scalars(select(Draft)).all()
        if draft.case_id in case_ids
        or draft.id in origins
        or _names([draft.state, *(link.details for link in draft.files)], patient.folded_identifier)
    ]


def _names(value: object, folded_identifier: str) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return any(_names(part, folded_identifier) for part in value)
    return isinstance(value, str) and fold(value) == folded_identifier
