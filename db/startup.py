"""Opening a database: create it, or bring it up to date behind a backup."""

from pathlib import Path

from sqlalchemy import URL, Engine

from db import backup, schema
from db.engine import Database, StorageError, connect, sqlite_path, storage_errors
from db.models import now


def open_database(address: str | URL, backup_folder: Path) -> Database:
    """Return the database at the latest schema version."""
    engine = connect(address)
    schema.create_private(engine)
    with storage_errors():
        with engine.connect() as connection:
            version = schema.stored_version(connection)
        if path := sqlite_path(engine):
            for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
                if file.exists():
                    file.chmod(0o600)
            with engine.raw_connection() as raw:
                raw.cursor().execute("PRAGMA journal_mode = WAL")
        if version is None:
            _upgrade(engine)
        elif version != schema.latest_version():
            safety_copy = backup_folder / f"before-upgrade-{now():%Y%m%d-%H%M%S-%f}.db"
            backup.write(engine, safety_copy)
            try:
                _upgrade(engine)
            except Exception as error:
                raise StorageError(
                    f"The upgrade failed and was undone. A copy of the database is in {safety_copy}."
                ) from error
            safety_copy.unlink()
    return Database(engine)


def _upgrade(engine: Engine) -> None:
    with engine.execution_options(writing=True).connect() as connection:
        if engine.name == "sqlite":
            # SQLite alters a table by dropping and refilling it, which would cascade to the rows under it.
            connection.connection.cursor().execute("PRAGMA foreign_keys = OFF")
            connection.detach()
        with connection.begin():
            schema.migrate(connection)
            schema.check_integrity(connection)
