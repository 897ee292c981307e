"""Backing up, restoring and moving the whole clinic, from the command line."""

import tempfile
from pathlib import Path

from sqlalchemy import delete

from clinic import audit
from clinic.access import CONSOLE, Role, acting
from clinic.environment import Environment, close_database, database
from db import backup
from db.engine import connect, sqlite_path
from db.models import Login, now
from medcore.errors import InputError


def back_up(destination: Path, *, overwrite: bool = False) -> None:
    _require_clinic()
    live = sqlite_path(database().engine)
    if destination.exists():
        if live and destination.samefile(live):
            raise InputError("That is the live database. Choose another file.")
        if not overwrite:
            raise InputError(f"{destination} exists. Choose another name, or pass --overwrite.")
    _log(audit.Action.EXPORT, "backup")
    backup.write(database().engine, destination)


def would_overwrite(source: Path) -> bool:
    """Verify a backup, and tell whether restoring it would replace anything."""
    backup.verify(source)
    engine = connect(Environment().address)
    try:
        if (live := sqlite_path(engine)) and live.exists() and live.samefile(source):
            raise InputError("That is the live database. Choose a backup.")
        return backup.holds_data(engine)
    finally:
        engine.dispose()


def restore(source: Path, *, replace: bool = False) -> Path | None:
    """Restore a backup and sign everyone out; return where the replaced data were kept, if there were any."""
    environment, kept = Environment(), None
    close_database()
    engine = connect(environment.address)
    if would_overwrite(source):
        if not replace:
            raise InputError("The clinic already holds data. Pass --replace to restore over it.")
        kept = environment.folder / f"before-restore-{now():%Y%m%d-%H%M%S-%f}.db"
        backup.set_aside(engine, kept)
    backup.restore(source, engine)
    engine.dispose()
    with acting(CONSOLE, Role.ADMIN) as session:
        session.execute(delete(Login))  # the backup may hold tokens that were revoked since
        audit.record(session, None, audit.Action.ADMINISTRATION, "restored from a backup")
    return kept


def copy_to(address: str) -> None:
    """Copy the clinic into another database, which must be empty."""
    _require_clinic()
    target, folder = connect(address), Environment().folder
    try:
        if backup.holds_data(target):
            raise InputError("That database already holds a clinic. Give an empty one.")
        _log(audit.Action.EXPORT, "copied to another database")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            backup.write(database().engine, Path(scratch, "copy.db"))
            backup.restore(Path(scratch, "copy.db"), target)
    finally:
        target.dispose()


def compact() -> None:
    _require_clinic()
    database().scrub()


def _require_clinic() -> None:
    """A mistyped folder must not pass for a clinic with no cases."""
    path = sqlite_path(connect(Environment().address))
    if path and not path.exists():
        raise InputError(f"There is no clinic in {path.parent}. Check --data-dir.")


def _log(action: audit.Action, detail: str) -> None:
    with acting(CONSOLE, Role.ADMIN) as session:
        audit.record(session, None, action, detail)
