"""The history and the audit log as tables for a spreadsheet."""

import secrets

import pandas as pd
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, aliased

from clinic import audit
from clinic.access import Actor, Role, acting, reading
from clinic.history import CaseFilter
from db.models import Case, Patient, Revision, User
from medcore.errors import InputError

MAX_ROWS = 200_000
# Only closed vocabularies: no free text, no day and no id that leads back to the clinic's records.
_ANONYMOUS = ["kind", "side", "status", "outcome", "conclusion", "confirmed_outcome", "model_version"]


def history(actor: Actor, wanted: CaseFilter, *, deidentified: bool = False) -> pd.DataFrame:
    """Return one row for each matching case, as its latest version holds it."""
    signer = aliased(User)
    query = (
        select(
            Case.id.label("case"),
            Patient.identifier.label("patient"),
            Patient.name,
            Patient.born_on,
            Case.taken_on.label("date"),
            Case.kind,
            Case.side,
            Case.status,
            Case.outcome,
            Case.headline.label("result"),
            Case.decision.label("conclusion"),
            Case.confirmed.label("confirmed_outcome"),
            Revision.model_version,
            User.name.label("author"),
            signer.name.label("signed_by"),
            Revision.notes,
        )
        .select_from(Case)
        .join(Patient)
        .join(User, User.id == Case.author_id)
        .join(Revision, (Revision.case_id == Case.id) & (Revision.number == Case.revision))
        .outerjoin(signer, signer.id == Revision.signer_id)
        .where(Case.id.in_(wanted.select_ids().correlate(None)))
        .order_by(Case.taken_on.desc(), Case.id.desc())
    )
    table = _exported(actor, Role.CLINICIAN, query, "de-identified history" if deidentified else "history")
    return _deidentified(table) if deidentified else table


def audit_log(actor: Actor, wanted: audit.AuditFilter) -> pd.DataFrame:
    table = _exported(actor, Role.ADMIN, audit.select_entries(wanted), "audit log")
    return table.assign(at=[when.isoformat(timespec="seconds") for when in table["at"]])


def _exported(actor: Actor, needed: Role, query: Select, what: str) -> pd.DataFrame:
    with reading(actor, needed) as session:
        _check_size(session, query)
        rows = session.execute(query)
        table = pd.DataFrame(rows.all(), columns=list(rows.keys()), dtype=object)
    with acting(actor, needed) as session:
        audit.record(session, actor.id, audit.Action.EXPORT, f"{what}, {len(table)} rows")
    return table


def _check_size(session: Session, query: Select) -> None:
    counted = select(func.count()).select_from(query.order_by(None).limit(MAX_ROWS + 1).subquery())
    if (session.scalar(counted) or 0) > MAX_ROWS:
        raise InputError(f"An export holds at most {MAX_ROWS:,} rows. Narrow the dates.")


def _deidentified(table: pd.DataFrame) -> pd.DataFrame:
    """Give each patient a code that is new in every export, and keep only the year."""
    codes = {patient: f"S-{secrets.token_hex(6)}" for patient in table["patient"].unique()}
    anonymous = table[_ANONYMOUS].copy()
    anonymous.insert(0, "subject", table["patient"].map(codes))
    anonymous.insert(1, "year", [day.year for day in table["date"]])
    return anonymous[::-1].sort_values("subject", kind="stable")
