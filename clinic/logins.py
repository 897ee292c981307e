"""Signing in and out, and API tokens."""

import secrets
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, select

from clinic import audit, passwords
from clinic.access import Actor, Role, SignedOutError, acting, expiry, live_login, reading
from clinic.audit import Action
from clinic.environment import database
from clinic.text import clean
from db.models import Login, now
from medcore.errors import InputError

COOKIE = "medcore_login"


@dataclass(frozen=True)
class ApiToken:
    id: str
    label: str
    expires_at: datetime


def sign_in(name: str, password: str) -> str:
    """Return the secret for a browser's cookie."""
    user = passwords.verify(name, password, "sign-in")
    token = secrets.token_urlsafe()
    with acting(Actor.of(user), Role.VIEWER) as session:
        for old in session.scalars(select(Login).where(Login.user_id == user.id)).all():
            if expiry(session, old) <= now():
                session.delete(old)
        session.add(Login(token_hash=passwords.digest(token), user_id=user.id, for_api=False))
        audit.record(session, user.id, Action.SIGN_IN, "browser")
    return token


def sign_out(actor: Actor) -> None:
    with database().writing() as session:
        session.execute(delete(Login).where(Login.token_hash == actor.login))
        audit.record(session, actor.id, Action.SIGN_OUT, "browser")


def identify(token: str, *, for_api: bool = False) -> Actor:
    """Return who holds `token`, or raise `SignedOutError`. This does not count as activity."""
    with database().reading() as session:
        login = live_login(session, passwords.digest(token))
        if login.for_api != for_api:
            raise SignedOutError
        return Actor.of(login.user, login.token_hash)


def seconds_left(actor: Actor, *, active: bool) -> float:
    """Return how long the sign-in will last, after restarting the idle clock if the person is `active`."""
    with (acting if active else reading)(actor, Role.VIEWER) as session:
        login = live_login(session, actor.login or "")
        if active:
            login.active_at = now()
        return (expiry(session, login) - now()).total_seconds()


def create_api_token(actor: Actor, label: str) -> str:
    """Return a new token that acts as the actor. It cannot be shown again."""
    label = clean(label, "The token's name")
    if not label:
        raise InputError("Name the token after the system that will use it.")
    token = f"mc_{secrets.token_urlsafe()}"
    with acting(actor, Role.VIEWER) as session:
        session.add(Login(token_hash=passwords.digest(token), user_id=actor.id, for_api=True, label=label))
        audit.record(session, actor.id, Action.ADMINISTRATION, "API token created")
    return token


def api_tokens(actor: Actor) -> list[ApiToken]:
    with reading(actor, Role.VIEWER) as session:
        own = select(Login).where(Login.user_id == actor.id, Login.for_api).order_by(Login.created_at)
        return [
            ApiToken(row.token_hash, row.label, expiry(session, row)) for row in session.scalars(own).all()
        ]


def revoke_api_token(actor: Actor, token_id: str) -> None:
    with acting(actor, Role.VIEWER) as session:
        session.execute(delete(Login).where(Login.token_hash == token_id, Login.user_id == actor.id))
        audit.record(session, actor.id, Action.ADMINISTRATION, "API token revoked")
