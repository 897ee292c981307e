"""Finding, describing and correcting patients."""

from collections.abc import Iterable
from datetime import date

from sqlalchemy import select
from sqlalchemy.orm import Session

from clinic import audit
from clinic.access import Actor, Role, acting
from clinic.audit import Action
from clinic.records import NotFoundError, PatientDetails
from clinic.text import clean, fold, searchable
from db.models import Patient
from db.queries import by_id
from medcore.errors import InputError


def details_of(patient: Patient) -> PatientDetails:
    return PatientDetails(patient.identifier, patient.name, patient.born_on)


def known(actor: Actor, identifiers: Iterable[str]) -> dict[str, PatientDetails]:
    """Return the patients already on record, by the identifier as it was given."""
    folded = {identifier: fold(identifier) for identifier in identifiers}
    with acting(actor, Role.VIEWER) as session:
        rows = session.scalars(
            select(Patient).where(Patient.folded_identifier.in_(set(folded.values())))
        ).all()
        if rows:
            ids = " ".join(str(row.id) for row in rows)
            audit.record(session, actor.id, Action.VIEW, f"names of patients {ids}")
        found = {row.folded_identifier: details_of(row) for row in rows}
    return {identifier: found[key] for identifier, key in folded.items() if key in found}


def get(actor: Actor, patient_id: int) -> PatientDetails:
    with acting(actor, Role.VIEWER) as session:
        patient = existing(session, patient_id)
        audit.record(session, actor.id, Action.VIEW, "patient", patient_id=patient_id)
        return details_of(patient)


def correct(actor: Actor, patient_id: int, details: PatientDetails) -> None:
    details = _checked(details)
    with acting(actor, Role.CLINICIAN) as session:
        patient = existing(session, patient_id)
        if by_identifier(session, details.identifier) not in (None, patient):
            raise InputError("Another patient has this identifier. To join the two, move their cases.")
        _fill(patient, details)
        audit.record(session, actor.id, Action.CHANGE, "patient details", patient_id=patient_id)


def existing(session: Session, patient_id: int) -> Patient:
    patient = by_id(session, Patient, patient_id)
    if patient is None:
        raise NotFoundError("There is no such patient. Look in the history.")
    return patient


def by_identifier(session: Session, identifier: str) -> Patient | None:
    return session.scalar(select(Patient).where(Patient.folded_identifier == fold(identifier)))


def find_or_create(session: Session, people: Iterable[PatientDetails]) -> list[Patient]:
    """Return the patient with each identifier, unless the other details say that it is someone else."""
    checked = [_checked(details) for details in people]
    keys = [fold(details.identifier) for details in checked]
    on_record = session.scalars(select(Patient).where(Patient.folded_identifier.in_(set(keys))))
    found = {patient.folded_identifier: patient for patient in on_record}
    for key, details in zip(keys, checked, strict=True):
        if key in found:
            _fill(found[key], _merged(found[key], details))
        else:
            _fill(found.setdefault(key, Patient()), details)
    session.add_all(found.values())
    session.flush()
    return [found[key] for key in keys]


def _merged(patient: Patient, details: PatientDetails) -> PatientDetails:
    other_name = details.name and patient.name and _name_parts(details.name) != _name_parts(patient.name)
    other_birth = details.born_on and patient.born_on and details.born_on != patient.born_on
    if other_name or other_birth:
        raise InputError(
            f"Patient {patient.identifier} is on record with another "
            f"{'name' if other_name else 'date of birth'}. Check the identifier, "
            "or correct the details on the patient's page."
        )
    return PatientDetails(
        patient.identifier, patient.name or details.name, patient.born_on or details.born_on
    )


def _checked(details: PatientDetails) -> PatientDetails:
    identifier = clean(details.identifier, "The patient's identifier")
    if not identifier:
        raise InputError("Enter the patient's identifier, such as their hospital number.")
    if not fold(identifier).isprintable():
        # It would look like another patient's, and split their history.
        raise InputError(f"The identifier {identifier} holds an invisible character. Type it again.")
    if details.born_on and details.born_on > date.today():
        raise InputError("The date of birth is in the future. Correct it.")
    return PatientDetails(identifier, clean(details.name, "The patient's name"), details.born_on)


def _fill(patient: Patient, details: PatientDetails) -> None:
    patient.identifier, patient.name, patient.born_on = details.identifier, details.name, details.born_on
    patient.folded_identifier = fold(details.identifier)
    patient.search_text = searchable(f"{details.identifier} {details.name}")


def _name_parts(name: str) -> set[str]:
    """Cameras write FAMILY^GIVEN where people write the given name first."""
    return set(searchable(name).replace("^", " ").replace(",", " ").split())
