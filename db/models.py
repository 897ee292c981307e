"""The tables. A change here needs a migration in `db/migrations/versions`."""

from datetime import UTC, date, datetime
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    MetaData,
    TypeDecorator,
    UniqueConstraint,
    text,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

# The audit log refers to rows by id, so an erased row's id must never be given out again.
_IDS_NEVER_REUSED = {"sqlite_autoincrement": True}
_UNSIGNED = text("status = 'draft'")


def now() -> datetime:
    return datetime.now(UTC)


class Instant(TypeDecorator[datetime]):
    """An aware time, stored as UTC without a zone so that both databases hold the same value."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {datetime: Instant, dict[str, Any]: JSON}


class User(Base):
    __tablename__ = "users"
    __table_args__ = _IDS_NEVER_REUSED

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]
    password_hash: Mapped[str]
    must_change_password: Mapped[bool] = mapped_column(default=False)
    active: Mapped[bool] = mapped_column(default=True)


class Login(Base):
    """A signed-in browser or an API token; only the secret's hash is kept."""

    __tablename__ = "logins"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    for_api: Mapped[bool]
    label: Mapped[str] = mapped_column(default="")
    created_at: Mapped[datetime] = mapped_column(default=now)
    active_at: Mapped[datetime] = mapped_column(default=now)

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class PasswordAttempt(Base):
    """A password attempt not known to have succeeded."""

    __tablename__ = "password_attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    name_hash: Mapped[str] = mapped_column(index=True)
    at: Mapped[datetime] = mapped_column(default=now)


class Patient(Base):
    __tablename__ = "patients"
    __table_args__ = _IDS_NEVER_REUSED

    id: Mapped[int] = mapped_column(primary_key=True)
    identifier: Mapped[str]
    folded_identifier: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    born_on: Mapped[date | None]
    search_text: Mapped[str]


class Snapshot:
    """What a revision records, and a case repeats from its latest one so that lists need no join."""

    side: Mapped[str]
    taken_on: Mapped[date]
    status: Mapped[str]
    outcome: Mapped[str]
    headline: Mapped[str]
    priority: Mapped[int]
    decision: Mapped[str]
    confirmed: Mapped[str]


class Case(Snapshot, Base):
    __tablename__ = "cases"
    __table_args__ = (
        # Each holds every column that a search filters on, so only the page shown is read from the table.
        Index("ix_cases_by_date", "taken_on", "id", "status", "kind", "outcome", "patient_id"),
        Index("ix_cases_by_patient", "patient_id", "taken_on", "status", "kind", "outcome"),
        Index(
            "ix_cases_worklist",
            "priority",
            "taken_on",
            "id",
            "status",
            sqlite_where=_UNSIGNED,
            postgresql_where=_UNSIGNED,
        ),
        UniqueConstraint("origin", "item"),
        _IDS_NEVER_REUSED,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    uuid: Mapped[str]
    kind: Mapped[str]
    patient_id: Mapped[int] = mapped_column(ForeignKey("patients.id"))
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    revision: Mapped[int]
    # The draft or request that made the case, and which of its items this is: saving twice makes one case.
    origin: Mapped[str]
    item: Mapped[str]

    patient: Mapped[Patient] = relationship(lazy="joined", innerjoin=True)
    author: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Revision(Snapshot, Base):
    """One whole version of a case. Rows are only appended, until the patient is erased."""

    __tablename__ = "revisions"
    __table_args__ = (UniqueConstraint("case_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"))
    number: Mapped[int]
    event: Mapped[str]
    reason: Mapped[str]
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime]
    # No foreign key: a moved case outlives the erasure of the patient it was first filed under.
    patient_id: Mapped[int]
    signer_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    signed_at: Mapped[datetime | None]
    notes: Mapped[str]
    schema_version: Mapped[int]
    model_version: Mapped[str]
    inputs: Mapped[dict[str, Any]]
    result: Mapped[dict[str, Any]]

    author: Mapped[User] = relationship(foreign_keys=[author_id], lazy="joined", innerjoin=True)
    signer: Mapped[User | None] = relationship(foreign_keys=[signer_id], lazy="joined")
    attachments: Mapped[list["Attachment"]] = relationship(lazy="selectin", order_by="Attachment.id")


class File(Base):
    """An uploaded original."""

    __tablename__ = "files"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    size: Mapped[int]
    sha256: Mapped[str]
    private: Mapped[bool]
    # Last, so that SQLite reads the other columns without walking the blob's pages.
    data: Mapped[bytes] = mapped_column(deferred=True)


class Attachment(Base):
    __tablename__ = "attachments"
    __table_args__ = (UniqueConstraint("revision_id", "slot"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    revision_id: Mapped[int] = mapped_column(ForeignKey("revisions.id", ondelete="CASCADE"))
    slot: Mapped[str]
    file_id: Mapped[str] = mapped_column(ForeignKey("files.id"), index=True)

    file: Mapped[File] = relationship(lazy="joined", innerjoin=True)


class Draft(Base):
    """One person's unsaved work on a page: new uploads, or a correction of `case_id`."""

    __tablename__ = "drafts"

    id: Mapped[str] = mapped_column(primary_key=True)
    owner_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    kind: Mapped[str]
    case_id: Mapped[int | None] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), index=True)
    base_revision: Mapped[int | None]
    updated_at: Mapped[datetime] = mapped_column(default=now)
    state: Mapped[dict[str, Any]]

    files: Mapped[list["DraftFile"]] = relationship(
        order_by="DraftFile.id", cascade="all, delete-orphan", passive_deletes=True
    )


class DraftFile(Base):
    __tablename__ = "draft_files"
    __table_args__ = (UniqueConstraint("draft_id", "slot"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    draft_id: Mapped[str] = mapped_column(ForeignKey("drafts.id", ondelete="CASCADE"))
    slot: Mapped[str]
    file_id: Mapped[str] = mapped_column(ForeignKey("files.id"), index=True)
    details: Mapped[dict[str, Any]]

    file: Mapped[File] = relationship(lazy="joined", innerjoin=True)


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = _IDS_NEVER_REUSED

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    task: Mapped[str]
    owner_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    draft_id: Mapped[str | None] = mapped_column(ForeignKey("drafts.id", ondelete="CASCADE"), index=True)
    status: Mapped[str] = mapped_column(index=True)
    attempts: Mapped[int] = mapped_column(default=0)
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    error: Mapped[str] = mapped_column(default="")
    alive_at: Mapped[datetime] = mapped_column(default=now)
    arguments: Mapped[dict[str, Any]]
    result: Mapped[dict[str, Any]] = mapped_column(default=dict)

    owner: Mapped[User] = relationship()


class LocalModel(Base):
    """A model that the clinic trained on its own cases."""

    __tablename__ = "local_models"
    __table_args__ = _IDS_NEVER_REUSED

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    version: Mapped[str] = mapped_column(unique=True)
    active: Mapped[bool] = mapped_column(default=False)
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    report: Mapped[dict[str, Any]]
    data: Mapped[bytes] = mapped_column(deferred=True)

    author: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Setting(Base):
    __tablename__ = "settings"

    section: Mapped[str] = mapped_column(primary_key=True)
    values: Mapped[dict[str, Any]]


class AuditEvent(Base):
    """Who did what, by id alone. Triggers refuse any update or deletion."""

    __tablename__ = "audit_events"
    __table_args__ = (Index(None, "user_id", "at"), _IDS_NEVER_REUSED)

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    user_id: Mapped[int | None]
    action: Mapped[str]
    case_id: Mapped[int | None] = mapped_column(index=True)
    patient_id: Mapped[int | None] = mapped_column(index=True)
    detail: Mapped[str]
