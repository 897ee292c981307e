"""Connections and transactions, with the same guarantees on SQLite and PostgreSQL."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from pydantic_core import to_json
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError, IntegrityError, ProgrammingError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.orm import Session

from medcore.errors import MedCoreError

LOCK_WAIT_S = 30
_POSTGRES_WRITE_LOCK = 0x4D6564  # any number, as long as every server uses the same one
_POSTGRES_DISK_FULL, _POSTGRES_LOCK_TIMEOUT = "53100", "55P03"


class StorageError(MedCoreError):
    """The database could not be read or written."""


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def sqlite_path(engine: Engine) -> Path | None:
    """Return the database's file, or None for PostgreSQL."""
    return Path(engine.url.database or "") if engine.name == "sqlite" else None


def connect(address: str | URL) -> Engine:
    """Make an engine without touching the database."""
    try:
        url = make_url(address)
        engine = create_engine(
            url,
            hide_parameters=True,
            json_serializer=_json_text,
            pool_pre_ping=url.get_backend_name() != "sqlite",
            max_overflow=25,
        )
    except (ArgumentError, ModuleNotFoundError, TypeError, ValueError):
        raise StorageError(
            "The database address must be sqlite:///FILE or postgresql://USER@HOST/NAME, "
            "and PostgreSQL needs MedCore's `postgres` extra."
        ) from None
    if engine.name == "sqlite":
        event.listen(engine, "connect", _configure_sqlite)
    event.listen(engine, "begin", _begin)
    return engine


def _json_text(value: Any) -> str:
    text = to_json(value).decode()  # the json module would take half of the time that a batch takes to save
    if "NaN" in text or "Infinity" in text:
        json.dumps(value, allow_nan=False)  # raises unless they are only words in a string
    return text


def _configure_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # `_begin` opens transactions; the driver would skip reads and DDL
    connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_S * 1000}")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")
    # On macOS, a plain fsync leaves the data in the drive's cache.
    connection.execute("PRAGMA fullfsync = ON")
    connection.execute("PRAGMA secure_delete = ON")


def _begin(connection: Connection) -> None:
    """Let one writer in at a time, so that what an operation checked still holds when it commits.

    A reader sees the database as it stood at one moment.
    """
    writing = connection.get_execution_options().get("writing", False)
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
    elif writing:
        # At a stricter level, which a server may default to, the snapshot would date from before the wait.
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = {round(LOCK_WAIT_S * 1000)}")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_POSTGRES_WRITE_LOCK})")
    else:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


@contextmanager
def storage_errors() -> Iterator[None]:
    """Turn the driver's failures into a sentence with the cause and the remedy."""
    try:
        yield
    except (IntegrityError, ProgrammingError):
        raise
    except (DatabaseError, sqlite3.DatabaseError, PoolTimeoutError) as error:
        cause = getattr(error, "orig", error)
        code = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, _POSTGRES_DISK_FULL):
            problem = "The disk is full or cannot be written. Free some space, then try again."
        elif code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            problem = "The file is damaged or is not a database. Use a sound backup."
        elif code in (sqlite3.SQLITE_BUSY, _POSTGRES_LOCK_TIMEOUT) or isinstance(error, PoolTimeoutError):
            problem = "The database is busy. Try again in a minute."
        else:
            problem = "The database cannot be reached. Check its address and that it is running."
        raise StorageError(f"{problem} Nothing was changed.") from error


class Database:
    """One shared engine that hands out a session for each operation."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._writer = engine.execution_options(writing=True)
        # SQLite makes waiting writers poll with growing sleeps; a lock wakes this process's at once.
        self._turn: AbstractContextManager[Any] = (
            threading.RLock() if engine.name == "sqlite" else nullcontext()
        )

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with storage_errors(), Session(self.engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Commit everything on leaving the block, or nothing."""
        with (
            storage_errors(),
            self._turn,
            Session(self._writer, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session

    def scrub(self) -> None:
        """Rewrite SQLite's file and empty its log, so that deleted rows leave no bytes behind."""
        if self.engine.name != "sqlite":
            return
        with storage_errors(), self._turn, self.engine.raw_connection() as connection:
            connection.cursor().execute("VACUUM")
            blocked, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if blocked:
            raise StorageError("Another program is reading the database.")
