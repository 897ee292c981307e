"""Who is acting, and the check that opens every operation."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from clinic.environment import database
from db.models import Login, Setting, User, now
from medcore.errors import MedCoreError

API_TOKEN_LIFE = timedelta(days=365)
IDLE_MINUTES = (1, 240)
SESSION_HOURS = (1, 72)


class SignedOutError(MedCoreError):
    def __init__(self, message: str = "You are signed out. Sign in again.") -> None:
        super().__init__(message)


class ForbiddenError(MedCoreError):
    """The actor's role does not allow this."""


class Role(StrEnum):
    """Each role can do all that the ones before it can."""

    VIEWER = "viewer"
    CLINICIAN = "clinician"
    ADMIN = "admin"

    @property
    def label(self) -> str:
        return {"viewer": "Read-only", "clinician": "Clinician", "admin": "Administrator"}[self]

    def covers(self, needed: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(needed)


class ClinicSettings(BaseModel):
    name: str = ""
    idle_minutes: int = Field(default=15, ge=IDLE_MINUTES[0], le=IDLE_MINUTES[1])
    session_hours: int = Field(default=12, ge=SESSION_HOURS[0], le=SESSION_HOURS[1])


@dataclass(frozen=True)
class Actor:
    """A person at work. Operations trust the database for the role, not this copy."""

    id: int | None
    name: str
    role: Role
    login: str | None = None  # None in a background job, which outlives the sign-in
    must_change_password: bool = False

    @classmethod
    def of(cls, user: User, login: str | None = None) -> "Actor":
        return cls(user.id, user.name, Role(user.role), login, user.must_change_password)

    @property
    def can_edit(self) -> bool:
        return self.role.covers(Role.CLINICIAN)


# Whoever can run the command can already read the database's file.
CONSOLE = Actor(None, "command line", Role.ADMIN)


def expiry(session: Session, login: Login) -> datetime:
    """Return when `login` ends if nothing more happens."""
    if login.for_api:
        return login.created_at + API_TOKEN_LIFE
    stored = session.get(Setting, ClinicSettings.__name__)
    limits = ClinicSettings(**stored.values if stored else {})
    return min(
        login.active_at + timedelta(minutes=limits.idle_minutes),
        login.created_at + timedelta(hours=limits.session_hours),
    )


def live_login(session: Session, token_hash: str) -> Login:
    login = session.get(Login, token_hash)
    if login is None or not login.user.active or expiry(session, login) <= now():
        raise SignedOutError
    return login


def require(session: Session, actor: Actor, needed: Role) -> None:
    """Raise unless the actor is still signed in and holds the role now."""
    if actor is CONSOLE:
        return
    user = live_login(session, actor.login).user if actor.login else session.get(User, actor.id)
    if user is None or not user.active:
        raise SignedOutError
    if not Role(user.role).covers(needed):
        raise ForbiddenError(f"This needs the {needed.label.lower()} role. Ask an administrator.")


@contextmanager
def reading(actor: Actor, needed: Role) -> Iterator[Session]:
    """Open a read that needs no audit entry."""
    with database().reading() as session:
        require(session, actor, needed)
        yield session


@contextmanager
def acting(actor: Actor, needed: Role) -> Iterator[Session]:
    """Open the one transaction that holds an act and its audit entry."""
    with database().writing() as session:
        require(session, actor, needed)
        yield session
