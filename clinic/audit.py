"""The audit log: who did what and when, by id and never with patient text."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import StrEnum

from sqlalchemy import Select, exists, select
from sqlalchemy.orm import Session

from clinic.access import Actor, Role, acting
from db.models import AuditEvent, Case, User, now
from db.queries import has_id

# A page is redrawn at every click; within this time that counts as one look.
SAME_VIEW = timedelta(minutes=1)


class Action(StrEnum):
    SIGN_IN = "sign-in"
    FAILED_SIGN_IN = "failed sign-in"
    SIGN_OUT = "sign-out"
    VIEW = "view"
    CHANGE = "change"
    EXPORT = "export"
    ERASURE = "erasure"
    ADMINISTRATION = "administration"


@dataclass(frozen=True)
class Entry:
    id: int
    at: datetime
    user: str | None
    action: str
    case_id: int | None
    patient_id: int | None
    detail: str


@dataclass(frozen=True)
class AuditFilter:
    user_id: int | None = None
    action: str | None = None
    case_id: int | None = None
    patient_id: int | None = None
    since: date | None = None
    until: date | None = None


def record(
    session: Session,
    user_id: int | None,
    action: Action,
    detail: str,
    case: Case | None = None,
    patient_id: int | None = None,
) -> None:
    """Add an entry to the act's own transaction. `detail` holds fixed words and ids only."""
    entry = {
        "user_id": user_id,
        "action": action,
        "detail": detail,
        "case_id": case.id if case else None,
        "patient_id": case.patient_id if case else patient_id,
    }
    if action is Action.VIEW:
        same = [getattr(AuditEvent, name) == value for name, value in entry.items()]
        if session.scalar(select(exists().where(*same, AuditEvent.at > now() - SAME_VIEW))):
            return
    session.add(AuditEvent(**entry))


def entries(actor: Actor, wanted: AuditFilter, limit: int, offset: int = 0) -> list[Entry]:
    """Return matching entries, newest first."""
    with acting(actor, Role.ADMIN) as session:
        record(session, actor.id, Action.VIEW, "audit log")
        return [Entry(*row) for row in session.execute(select_entries(wanted).limit(limit).offset(offset))]


def select_entries(wanted: AuditFilter) -> Select:
    event = AuditEvent
    query = select(
        event.id,
        event.at,
        User.name.label("user"),
        event.action,
        event.case_id,
        event.patient_id,
        event.detail,
    ).outerjoin(User, User.id == event.user_id)
    for name in ("user_id", "case_id", "patient_id"):
        if number := getattr(wanted, name):
            query = query.where(has_id(getattr(event, name), number))
    if wanted.action:
        query = query.where(event.action == wanted.action)
    if wanted.since:
        query = query.where(event.at >= datetime.combine(wanted.since, time.min).astimezone())
    if wanted.until:
        query = query.where(event.at <= datetime.combine(wanted.until, time.max).astimezone())
    return query.order_by(event.id.desc())
