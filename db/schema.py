"""Which version of the tables a database holds, and moving it to another."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine, inspect

from db.engine import StorageError, sqlite_path, storage_errors

MIGRATIONS = Path(__file__).parent / "migrations"


def latest_version() -> str:
    return str(ScriptDirectory(str(MIGRATIONS)).get_current_head())


def stored_version(connection: Connection) -> str | None:
    """Return the schema version, or None for an empty database; refuse one that this release cannot read."""
    version = MigrationContext.configure(connection).get_current_revision()
    if version is None and inspect(connection).get_table_names():
        raise StorageError("This database does not belong to MedCore. It was left untouched.")
    known = {script.revision for script in ScriptDirectory(str(MIGRATIONS)).walk_revisions()}
    if version is not None and version not in known:
        raise StorageError(
            "This database was written by a newer release of MedCore. It was left untouched: upgrade MedCore."
        )
    return version


def migrate(connection: Connection, version: str = "head") -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, version)


def create_private(engine: Engine) -> None:
    """Create SQLite's file for its owner alone; its log files inherit the mode."""
    if (path := sqlite_path(engine)) and not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)


def check_integrity(connection: Connection) -> None:
    """Raise unless SQLite finds every page and reference sound; PostgreSQL enforces both itself."""
    if connection.dialect.name != "sqlite":
        return
    with storage_errors():
        sound = connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        if not sound or connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise StorageError("The database fails its integrity check. Use a sound backup.")
