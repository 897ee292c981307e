"""Queries that several operations share, or that must stay quick on a large clinic."""

from collections.abc import Collection
from datetime import date
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Select, delete, exists, false, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from db.models import Attachment, Case, DraftFile, File, Patient

Row = TypeVar("Row", Case, Patient)
_IDS_AT_ONCE = 5000


def has_id(column: InstrumentedAttribute[Any], number: int) -> ColumnElement[bool]:
    """Match a number that someone typed. PostgreSQL raises on one that is too large for the column."""
    return column == number if 0 < number < 2**31 else false()


def by_id(session: Session, table: type[Row], number: int) -> Row | None:
    return session.scalar(select(table).where(has_id(table.id, number)))


def matching_cases(
    *,
    words: Collection[str],
    patient_id: int | None,
    kind: str,
    outcome: str,
    since: date | None,
    until: date | None,
) -> Select:
    """Select the ids of cases that pass every filter given."""
    query = select(Case.id)
    if words:
        found = [Patient.search_text.contains(word, autoescape=True) for word in words]
        query = query.where(Case.patient_id.in_(select(Patient.id).where(*found)))
    if patient_id:
        query = query.where(has_id(Case.patient_id, patient_id))
    for column, value in ((Case.kind, kind), (Case.outcome, outcome)):
        if value:
            query = query.where(column == value)
    if since:
        query = query.where(Case.taken_on >= since)
    if until:
        query = query.where(Case.taken_on <= until)
    return query


def delete_unused_files(session: Session, file_ids: Collection[str]) -> None:
    """Delete those of the files that no revision and no draft refers to."""
    session.flush()
    remaining = iter(file_ids)
    while part := list(islice(remaining, _IDS_AT_ONCE)):
        session.execute(
            delete(File).where(
                File.id.in_(part),
                ~exists().where(Attachment.file_id == File.id),
                ~exists().where(DraftFile.file_id == File.id),
            ),
            execution_options={"synchronize_session": False},
        )
