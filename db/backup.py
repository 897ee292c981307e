"""Whole-database copies. A backup is always one SQLite file, whichever database it came from."""

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, MetaData, func, insert, select, text

from db import schema
from db.engine import StorageError, connect, sqlite_path, sqlite_url, storage_errors
from db.models import Base, File, User

_ROWS_AT_ONCE = 1000
_FILES_AT_ONCE = 8


def write(source: Engine, destination: Path) -> None:
    """Write a consistent, verified copy of a live database; `destination` appears whole or not at all."""
    destination.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=destination.parent, prefix=".medcore-", suffix=".partial")
    os.close(descriptor)
    partial = Path(name)
    try:
        with _opened(partial) as target:
            _copy(source, target)
        with storage_errors(), closing(sqlite3.connect(partial)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")  # so that reading it makes no side files
        verify(partial)
        partial.replace(destination)
    finally:
        partial.unlink(missing_ok=True)


def verify(path: Path) -> None:
    """Raise unless `path` is a sound MedCore database whose uploads match their checksums."""
    if not path.is_file():
        raise StorageError(f"There is no file {path}.")
    with _opened(path) as engine, engine.connect() as connection:
        if schema.stored_version(connection) is None:
            raise StorageError("The file is empty, so it is not a MedCore backup.")
        schema.check_integrity(connection)
        for checksum, data in connection.execute(select(File.sha256, File.data)):
            if hashlib.sha256(data).hexdigest() != checksum:
                raise StorageError("An upload in the file does not match its checksum. Use a sound backup.")


def holds_data(engine: Engine) -> bool:
    """Tell whether replacing this database could lose anything; an unreadable file counts."""
    path = sqlite_path(engine)
    if path and not path.exists():
        return False
    try:
        with storage_errors(), engine.connect() as connection:
            return bool(schema.stored_version(connection) and connection.scalar(select(func.count(User.id))))
    except StorageError:
        if path:
            return True
        raise


def set_aside(engine: Engine, destination: Path) -> None:
    """Keep what a restore is about to replace: as a backup, or as it lies if it is damaged."""
    path = sqlite_path(engine)
    try:
        if path:
            verify(path)
    except StorageError:
        engine.dispose()
        destination.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for suffix in ("", "-wal", "-shm"):
            if (file := Path(f"{path}{suffix}")).exists():
                file.replace(f"{destination}{suffix}")
    else:
        write(engine, destination)


def restore(path: Path, target: Engine) -> None:
    """Replace all of `target` with a verified backup, in one transaction."""
    schema.create_private(target)
    with _opened(path) as source:
        _copy(source, target)


@contextmanager
def _opened(path: Path) -> Iterator[Engine]:
    engine = connect(sqlite_url(path))
    try:
        with storage_errors():
            yield engine
    finally:
        engine.dispose()


def _copy(source: Engine, target: Engine) -> None:
    if source.name == target.name == "sqlite":
        with source.raw_connection() as origin, target.raw_connection() as copy:
            origin.backup(copy.driver_connection)
        return
    with source.connect() as reader, target.execution_options(writing=True).begin() as writer:
        Base.metadata.drop_all(writer)
        writer.execute(text("DROP TABLE IF EXISTS alembic_version"))
        schema.migrate(writer, str(schema.stored_version(reader)))
        _copy_rows(reader, writer)


def _copy_rows(reader: Connection, writer: Connection) -> None:
    # Reflected, since a copy taken before an upgrade has older tables than `db.models`.
    theirs, ours = MetaData(), MetaData()
    theirs.reflect(reader)
    ours.reflect(writer)
    for table in ours.sorted_tables:
        if table.name == "alembic_version":
            continue
        batch = _FILES_AT_ONCE if "data" in table.columns else _ROWS_AT_ONCE
        rows = reader.execute(select(theirs.tables[table.name]).execution_options(yield_per=batch))
        for part in rows.mappings().partitions(batch):
            writer.execute(insert(table), [dict(row) for row in part])
        if table.autoincrement_column is not None:
            highest = writer.scalar(select(func.max(table.autoincrement_column))) or 0
            _set_last_id(writer, table.name, max(highest, _last_id(reader, table.name)))


def _last_id(connection: Connection, table: str) -> int:
    """Return the last id given out, which an erased row may have held."""
    query = {
        "sqlite": "SELECT seq FROM sqlite_sequence WHERE name = :table",
        "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id'))",
    }[connection.dialect.name]
    return connection.scalar(text(query), {"table": table}) or 0


def _set_last_id(connection: Connection, table: str, last: int) -> None:
    statements = {
        "sqlite": [
            "DELETE FROM sqlite_sequence WHERE name = :table",
            "INSERT INTO sqlite_sequence VALUES (:table, :last)",
        ],
        "postgresql": ["SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)"],
    }[connection.dialect.name]
    for statement in statements if last else []:
        connection.execute(text(statement), {"table": table, "last": last})
