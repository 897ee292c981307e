"""Hashing passwords, and checking them no faster than a person types."""

import hashlib
import math
import secrets
import threading
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from clinic import audit
from clinic.environment import database
from clinic.text import fold
from db.models import PasswordAttempt, User, now
from medcore.errors import InputError, MedCoreError

MIN_CHARACTERS = 10
MAX_CHARACTERS = 256
ATTEMPTS_ALLOWED = 5
ATTEMPT_WINDOW = timedelta(minutes=5)

_hasher = PasswordHasher()
_hashing = threading.Semaphore(2)  # each hash takes 64 MiB


class WrongPasswordError(MedCoreError):
    """The name or the password is wrong."""


class ThrottledError(MedCoreError):
    """Too many wrong passwords, too quickly."""


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def hash_new(password: str) -> str:
    if not MIN_CHARACTERS <= len(password) <= MAX_CHARACTERS:
        raise InputError(f"A password needs {MIN_CHARACTERS} to {MAX_CHARACTERS} characters.")
    with _hashing:
        return _hasher.hash(password)


def verify(name: str, password: str, purpose: str) -> User:
    """Return the active user with this name and password; count and audit a failure."""
    with database().writing() as session:
        user = session.scalar(select(User).where(User.folded_name == fold(name)))
        user_id = user.id if user else None
        wait = _count_attempt(session, name)
        if wait:
            audit.record(session, user_id, audit.Action.FAILED_SIGN_IN, f"{purpose}: throttled")
    if wait:
        minutes = math.ceil(wait / timedelta(minutes=1))
        raise ThrottledError(f"Too many wrong passwords. Try again in {minutes} min.")

    # An unknown name costs the same time as a known one.
    matches = _matches(user.password_hash if user else _decoy_hash(), password)
    with database().writing() as session:
        if user and user.active and matches:
            forget_attempts(session, name)
            return user
        audit.record(session, user_id, audit.Action.FAILED_SIGN_IN, purpose)
    raise WrongPasswordError(
        "The name or the password is wrong." if purpose == "sign-in" else "The password is wrong."
    )


def forget_attempts(session: Session, name: str) -> None:
    session.execute(delete(PasswordAttempt).where(PasswordAttempt.name_hash == digest(fold(name))))


def _count_attempt(session: Session, name: str) -> timedelta | None:
    """Count the attempt before it is checked, so that parallel ones share the limit; return any wait."""
    name_hash = digest(fold(name))
    session.execute(delete(PasswordAttempt).where(PasswordAttempt.at <= now() - ATTEMPT_WINDOW))
    recent = session.scalars(select(PasswordAttempt.at).where(PasswordAttempt.name_hash == name_hash)).all()
    if len(recent) >= ATTEMPTS_ALLOWED:
        return min(recent) + ATTEMPT_WINDOW - now()
    session.add(PasswordAttempt(name_hash=name_hash))
    return None


def _matches(password_hash: str, password: str) -> bool:
    try:
        with _hashing:
            return _hasher.verify(password_hash, password)
    except VerifyMismatchError:
        return False


@cache
def _decoy_hash() -> str:
    return hash_new(secrets.token_urlsafe())
