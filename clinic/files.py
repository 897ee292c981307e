"""Storing and reading uploaded originals."""

import secrets
from pathlib import PureWindowsPath

from sqlalchemy import select
from sqlalchemy.orm import Session

from clinic import audit
from clinic.access import Actor, ForbiddenError, Role, acting, reading, require
from clinic.audit import Action
from clinic.records import Json, NotFoundError, StoredFile, Upload
from db.models import Attachment, Case, Draft, DraftFile, File, Revision
from medcore.errors import InputError

MAX_FILE_MB = 100
PRIVATE_ROLE = Role.CLINICIAN  # the least that may see a private photograph
_MAX_NAME_CHARACTERS = 255


def store(session: Session, upload: Upload) -> File:
    if len(upload.data) > MAX_FILE_MB * 2**20:
        raise InputError(f"The file is larger than {MAX_FILE_MB} MB. Save a smaller copy.")
    name = "".join(filter(str.isprintable, PureWindowsPath(upload.name).name))
    file = File(
        id=secrets.token_hex(16),
        name=name[-_MAX_NAME_CHARACTERS:],
        size=len(upload.data),
        sha256=upload.sha256,
        private=upload.private,
        data=upload.data,
    )
    session.add(file)
    return file


def describe(file: File, details: Json | None = None) -> StoredFile:
    return StoredFile(file.id, file.name, file.size, file.sha256, file.private, details or {})


def read(actor: Actor, file_id: str, action: Action = Action.VIEW) -> Upload:
    """Return a file of a saved case, or of the actor's own draft."""
    with reading(actor, Role.VIEWER) as session:
        file, case = permitted(session, actor, file_id)
        upload = Upload(file.name, file.data, file.private)
    # The bytes are read outside the write lock, and handed over only once the entry is stored.
    if case or action is Action.EXPORT:
        with acting(actor, Role.VIEWER) as session:
            audit.record(session, actor.id, action, f"file {file_id}", case)
    return upload


def export(actor: Actor, file_id: str) -> Upload:
    """Return an original to keep outside MedCore. A private one stays in, since it may hold a location."""
    with reading(actor, Role.CLINICIAN) as session:
        if permitted(session, actor, file_id)[0].private:
            raise ForbiddenError("This photograph leaves MedCore only in a report, without its metadata.")
    return read(actor, file_id, Action.EXPORT)


def require_private_access(actor: Actor) -> None:
    with reading(actor, PRIVATE_ROLE):
        pass


def permitted(session: Session, actor: Actor, file_id: str) -> tuple[File, Case | None]:
    """Return a file that the actor may see, and the case that holds it."""
    if not file_id.isalnum():
        raise NotFoundError("There is no such file.")
    holders = select(Revision.case_id).join(Attachment).where(Attachment.file_id == file_id)
    case = session.scalar(select(Case).where(Case.id.in_(holders)).limit(1))
    own = select(DraftFile.id).join(Draft).where(DraftFile.file_id == file_id, Draft.owner_id == actor.id)
    if case is None and session.scalar(own.limit(1)) is None:
        raise NotFoundError("There is no such file.")
    file = session.get_one(File, file_id)
    if file.private:
        require(session, actor, PRIVATE_ROLE)
    return file, case
