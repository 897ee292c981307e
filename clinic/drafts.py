"""Unsaved work. It lives in the database, so a refresh, a page switch or a restart loses nothing.

A draft belongs to one person and has files by slot and a JSON state that its page defines.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from clinic import audit, files, revisions
from clinic.access import Actor, Role, acting, reading
from clinic.audit import Action
from clinic.records import CaseRecord, Json, NotFoundError, StoredFile, Upload
from db import models
from db.queries import delete_unused_files
from medcore.errors import InputError

MAX_FILES = 500
TOO_MANY_FILES = f"One batch holds at most {MAX_FILES} files. Upload the rest as another batch."


@dataclass(frozen=True)
class Draft:
    id: str
    kind: str
    state: Json
    files: Mapping[str, StoredFile]  # by slot, in the order added
    correcting: CaseRecord | None  # the version that was reopened; `state` and file details start empty


@dataclass(frozen=True)
class DraftSummary:
    id: str
    kind: str
    case_id: int | None
    file_count: int
    first_file: str
    updated_at: datetime


def start(
    actor: Actor, kind: str, uploads: Mapping[str, Upload] | None = None, state: Json | None = None
) -> str:
    """Begin new work, leaving earlier drafts as they are, and return its id.

    A `kind` with a suffix, such as "fna/training", keeps side work off the method's page.
    """
    with acting(actor, Role.CLINICIAN) as session:
        draft = models.Draft(id=secrets.token_hex(16), owner_id=actor.id, kind=kind, state=state or {})
        session.add(draft)
        _put(session, actor, draft, uploads or {})
        return draft.id


def reopen(actor: Actor, case_id: int, seen_revision: int) -> str:
    """Begin, or go on with, a correction of a saved case."""
    with acting(actor, Role.CLINICIAN) as session:
        case = revisions.editable(session, case_id, seen_revision)
        same = {"owner_id": actor.id, "kind": case.kind, "case_id": case.id, "base_revision": case.revision}
        draft = session.scalar(select(models.Draft).filter_by(**same))
        if draft is None:
            attachments = revisions.revision_of(session, case).attachments
            links = [models.DraftFile(slot=each.slot, file=each.file, details={}) for each in attachments]
            draft = models.Draft(id=secrets.token_hex(16), state={}, files=links, **same)
            session.add(draft)
        draft.updated_at = models.now()
        audit.record(session, actor.id, Action.VIEW, "opened for correction", case)
        return draft.id


def get(actor: Actor, draft_id: str) -> Draft:
    with reading(actor, Role.CLINICIAN) as session:
        draft = owned(session, actor, draft_id)
        case = revisions.existing(session, draft.case_id) if draft.case_id else None
        return Draft(
            draft.id,
            draft.kind,
            draft.state,
            {link.slot: files.describe(link.file, link.details) for link in draft.files},
            revisions.record(session, case, draft.base_revision) if case else None,
        )


def unsaved(actor: Actor, kind: str | None = None) -> list[DraftSummary]:
    """Return the actor's drafts, the last touched first."""
    draft, link = models.Draft, models.DraftFile
    names = func.coalesce(func.min(models.File.name), "")
    query = (
        select(draft.id, draft.kind, draft.case_id, func.count(link.id), names, draft.updated_at)
        .select_from(draft)
        .outerjoin(link)
        .outerjoin(models.File)
        .where(draft.owner_id == actor.id, *([draft.kind == kind] if kind else []))
        .group_by(draft.id)
        .order_by(draft.updated_at.desc())
    )
    with reading(actor, Role.CLINICIAN) as session:
        return [DraftSummary(*row) for row in session.execute(query)]


def update(
    actor: Actor,
    draft_id: str,
    state: Json | None = None,
    *,
    put: Mapping[str, Upload | None] | None = None,
    details: Mapping[str, Json] | None = None,
) -> None:
    """Change a draft in one step.

    Parameters
    ----------
    state
        Top-level keys to set; the others stay.
    put
        Files to add or replace by slot, or None to remove a slot's file.
    details
        Top-level keys to set in each slot's `StoredFile.details`; a slot that is gone is passed over.
    """
    with acting(actor, Role.CLINICIAN) as session:
        draft = owned(session, actor, draft_id)
        draft.updated_at = models.now()
        if state:
            draft.state = draft.state | state
        if put:
            _put(session, actor, draft, put)
        if details:
            links = select(models.DraftFile).filter_by(draft_id=draft.id)
            for link in session.scalars(links.where(models.DraftFile.slot.in_(list(details)))).all():
                link.details = link.details | details[link.slot]


def discard(actor: Actor, draft_id: str) -> None:
    with acting(actor, Role.CLINICIAN) as session:
        draft = session.get(models.Draft, draft_id)
        if draft and draft.owner_id == actor.id:
            remove(session, draft)
            audit.record(session, actor.id, Action.CHANGE, f"draft {draft_id} discarded")


def owned(session: Session, actor: Actor, draft_id: str) -> models.Draft:
    draft = session.get(models.Draft, draft_id)
    if draft is None or draft.owner_id != actor.id:
        raise NotFoundError("This work was already saved or discarded. Look in the history.")
    return draft


def remove(session: Session, draft: models.Draft) -> None:
    file_ids = [link.file_id for link in draft.files]
    session.delete(draft)
    delete_unused_files(session, file_ids)


def _put(session: Session, actor: Actor, draft: models.Draft, uploads: Mapping[str, Upload | None]) -> None:
    replaced = [link for link in draft.files if link.slot in uploads]
    added = {slot: upload for slot, upload in uploads.items() if upload}
    if len(draft.files) - len(replaced) + len(added) > MAX_FILES:
        raise InputError(TOO_MANY_FILES)
    for link in replaced:
        draft.files.remove(link)
    delete_unused_files(session, [link.file_id for link in replaced])
    for slot, upload in added.items():
        draft.files.append(models.DraftFile(slot=slot, file=files.store(session, upload), details={}))
    audit.record(session, actor.id, Action.CHANGE, f"draft {draft.id}: {len(added)} in, {len(replaced)} out")
