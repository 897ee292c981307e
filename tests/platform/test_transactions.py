"""The guarantees that SQLite and PostgreSQL must both give."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select, text

from clinic import cases
from clinic.environment import Environment, close_database, database
from db import engine
from db.engine import Database, StorageError
from db.models import Case
from tests.support import pulse
from tests.support.clinic import hire


def test_a_reader_sees_one_moment(team):
    count = select(func.count(Case.id))
    with database().reading() as session:
        assert session.scalar(count) == 0
        pulse.save(team.clinician)
        assert session.scalar(count) == 0


def test_a_writer_gives_up_on_a_server_that_never_commits(team, monkeypatch):
    monkeypatch.setattr(engine, "LOCK_WAIT_S", 0.05)
    other_server = Database(engine.connect(Environment().address))
    with database().writing() as held:
        held.execute(select(1))
        with pytest.raises(StorageError, match="busy"), other_server.writing() as waiting:
            waiting.execute(select(1))
    other_server.engine.dispose()


def test_writers_see_each_other_whatever_postgresqls_default_level(data_dir, postgres_url, monkeypatch):
    monkeypatch.setenv("MEDCORE_DATABASE_URL", postgres_url)
    monkeypatch.setenv("PGOPTIONS", "-c default_transaction_isolation=serializable")
    close_database()
    admin = hire().admin
    case_id = pulse.save(admin)
    with database().engine.raw_connection() as raw:
        assert raw.execute("SHOW transaction_isolation").fetchone() == ("serializable",)
    with ThreadPoolExecutor(6) as pool:
        tries = [pool.submit(cases.confirm_outcome, admin, case_id, 1, "fast") for _ in range(6)]
    assert sorted(type(each.exception()).__name__ for each in tries) == ["ConflictError"] * 5 + ["NoneType"]


def test_sqlite_commits_reach_the_disk(staff):
    wanted = {"journal_mode": "wal", "synchronous": 2, "fullfsync": 1, "foreign_keys": 1, "secure_delete": 1}
    with database().reading() as session:
        assert {name: session.scalar(text(f"PRAGMA {name}")) for name in wanted} == wanted


@pytest.mark.parametrize("address", ["medcore.db", "sqlite://", "postgresql://user@host:port/name"])
def test_a_malformed_address_gets_a_sentence(address):
    with pytest.raises(StorageError, match="address must be"):
        engine.connect(address)
