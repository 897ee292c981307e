"""Creating and managing accounts. They are disabled, never deleted, since signatures name them."""

from dataclasses import dataclass

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from clinic import audit, passwords
from clinic.access import CONSOLE, Actor, ForbiddenError, Role, acting, reading
from clinic.environment import database
from clinic.records import NotFoundError
from clinic.text import clean, fold
from db.models import Login, User
from medcore.errors import InputError


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    role: Role
    active: bool


def any_exist() -> bool:
    with database().reading() as session:
        return bool(session.scalar(select(func.count(User.id))))


def create_first_administrator(name: str, password: str) -> None:
    password_hash = passwords.hash_new(password)
    with database().writing() as session:
        if session.scalar(select(func.count(User.id))):
            raise ForbiddenError("The administrator already exists. Sign in.")
        _create(session, CONSOLE, name, Role.ADMIN, password_hash)


def add(actor: Actor, name: str, role: Role, password: str) -> None:
    """Create an account. A password that an administrator chose must be changed at the first sign-in."""
    password_hash = passwords.hash_new(password)
    with acting(actor, Role.ADMIN) as session:
        _create(session, actor, name, role, password_hash)


def list_all(actor: Actor) -> list[Account]:
    with reading(actor, Role.ADMIN) as session:
        users = session.scalars(select(User).order_by(User.folded_name))
        return [Account(user.id, user.name, Role(user.role), user.active) for user in users]


def set_role(actor: Actor, name: str, role: Role) -> None:
    with acting(actor, Role.ADMIN) as session:
        user = _named(session, name)
        user.role = role
        _keep_an_administrator(session, actor)
        _log(session, actor, user, f"role set to {role}")


def set_active(actor: Actor, name: str, active: bool) -> None:
    """Enable an account, or disable it and end its open tabs and API tokens."""
    with acting(actor, Role.ADMIN) as session:
        user = _named(session, name)
        user.active = active
        _keep_an_administrator(session, actor)
        if not active:
            session.execute(delete(Login).where(Login.user_id == user.id))
        _log(session, actor, user, "enabled" if active else "disabled")


def reset_password(actor: Actor, name: str, password: str) -> None:
    password_hash = passwords.hash_new(password)
    with acting(actor, Role.ADMIN) as session:
        user = _named(session, name)
        user.password_hash, user.must_change_password = password_hash, actor is not CONSOLE
        session.execute(delete(Login).where(Login.user_id == user.id))
        passwords.forget_attempts(session, user.name)
        _log(session, actor, user, "password reset")


def change_password(actor: Actor, current: str, new: str) -> None:
    """Change the actor's own password, and sign out their other browsers."""
    if new == current:
        raise InputError("Choose a password that differs from the current one.")
    password_hash = passwords.hash_new(new)
    passwords.verify(actor.name, current, "password change")
    with acting(actor, Role.VIEWER) as session:
        user = _named(session, actor.name)
        user.password_hash, user.must_change_password = password_hash, False
        session.execute(
            delete(Login).where(Login.user_id == user.id, ~Login.for_api, Login.token_hash != actor.login)
        )
        _log(session, actor, user, "password changed")


def _create(session: Session, actor: Actor, name: str, role: Role, password_hash: str) -> None:
    name = " ".join(clean(name, "The name").split())
    if not name:
        raise InputError("An account needs a name.")
    if session.scalar(select(User.id).where(User.folded_name == fold(name))):
        raise InputError("An account with this name exists. Choose another name.")
    user = User(
        name=name,
        folded_name=fold(name),
        role=role,
        password_hash=password_hash,
        must_change_password=actor is not CONSOLE,
    )
    session.add(user)
    session.flush()
    _log(session, actor, user, f"created as {role}")


def _named(session: Session, name: str) -> User:
    user = session.scalar(select(User).where(User.folded_name == fold(name)))
    if user is None:
        raise NotFoundError("There is no account with this name.")
    return user


def _keep_an_administrator(session: Session, actor: Actor) -> None:
    remaining = select(func.count(User.id)).where(User.active, User.role == Role.ADMIN)
    if actor is not CONSOLE and not session.scalar(remaining):
        raise InputError("This is the only administrator. Make another one first.")


def _log(session: Session, actor: Actor, user: User, what: str) -> None:
    audit.record(session, actor.id, audit.Action.ADMINISTRATION, f"account {user.id} {what}")
