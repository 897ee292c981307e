"""Queries that several operations share, or that must stay quick on a large clinic."""

from collections.abc import Collection
from datetime import date
from itertools import islice

from sqlalchemy import Select, delete, exists, select
from sqlalchemy.orm import Session

from db.models import Attachment, Case, DraftFile, File, Patient

_IDS_AT_ONCE = 5000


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
    for column, value in ((Case.patient_id, patient_id), (Case.kind, kind), (Case.outcome, outcome)):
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
