import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from benchmarks.harness import MEDCORE
from clinic import backups, cases, erasure, files, history, logins
from clinic.access import CONSOLE, SignedOutError
from clinic.environment import close_database, database
from clinic.records import Upload
from db import backup, schema
from db.engine import StorageError
from db.models import Base
from medcore.errors import InputError
from tests.conftest import ROOT
from tests.support import pulse
from tests.support.clinic import PASSWORD


def medcore(*arguments, typed=""):
    return subprocess.run([MEDCORE, *map(str, arguments)], input=typed, capture_output=True, text=True)


def test_the_migrations_build_the_tables_that_the_models_describe(team):
    with database().engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_200_kills_lose_no_acknowledged_case_and_leave_no_half_case(staff, data_dir):
    close_database()
    command = [sys.executable, "-m", "tests.platform.crash_saves", "200"]
    acknowledged = subprocess.run(
        command, cwd=ROOT, capture_output=True, text=True, check=True
    ).stdout.split()
    backup.verify(data_dir / "medcore.db")
    stored = history.search(staff.admin, history.CaseFilter(), size=10_000).cases
    names = [case.patient.identifier for case in stored]
    assert len(acknowledged) > 200
    assert set(acknowledged) <= set(names)
    assert len(names) == len(set(names))
    with database().reading() as session:
        whole = session.execute(
            text(
                "SELECT identifier, data FROM cases JOIN patients ON patients.id = cases.patient_id "
                "JOIN revisions ON revisions.case_id = cases.id "
                "JOIN attachments ON revision_id = revisions.id JOIN files ON files.id = file_id "
                "JOIN audit_events ON audit_events.case_id = cases.id AND action = 'change'"
            )
        ).all()
        assert session.scalar(text("SELECT count(*) FROM patients")) == len(names)
    assert dict(whole) == {name: name.encode() * 5000 for name in names}


def test_a_disk_that_cannot_grow_gives_a_clear_error_and_an_intact_database(staff, data_dir, tmp_path):
    first = pulse.save(staff.clinician)
    large = Upload("large", os.urandom(3_000_000))
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, limits[1]))
    try:
        with pytest.raises(StorageError, match="disk is full"):
            pulse.save(staff.clinician, upload=large)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    backup.verify(data_dir / "medcore.db")
    assert pulse.save(staff.clinician, upload=large) == first + 1


def test_files_are_readable_by_their_owner_only(staff, data_dir, tmp_path):
    backups.back_up(tmp_path / "copy.db")
    made = [data_dir, *data_dir.iterdir(), tmp_path / "copy.db"]
    assert len(made) == 5
    assert [path.stat().st_mode & 0o077 for path in made] == [0] * 5


def test_a_backup_taken_during_saves_restores_every_earlier_case(team, tmp_path):
    first, stop = pulse.save(team.clinician, rate=77), threading.Event()

    def keep_saving():
        while not stop.wait(0.01):
            pulse.save(team.clinician)

    saver = threading.Thread(target=keep_saving)
    saver.start()
    taken = medcore("backup", tmp_path / "copy.db")
    stop.set()
    saver.join()
    assert taken.returncode == 0, taken.stderr
    last = pulse.save(team.clinician, "LATE")

    refused = medcore("restore", tmp_path / "copy.db")
    assert refused.returncode != 0
    assert refused.stderr == "medcore: The clinic already holds data. Pass --replace to restore over it.\n"
    assert cases.get(team.admin, last).patient.identifier == "LATE"

    replaced = backups.restore(tmp_path / "copy.db", replace=True)
    assert cases.visits(CONSOLE, "LATE", "pulse") == []
    assert files.read(CONSOLE, cases.get(CONSOLE, first).files["trace"].id).data == b"77"
    with pytest.raises(SignedOutError):
        history.unsigned_count(team.admin)
    backups.restore(replaced, replace=True)
    assert cases.get(CONSOLE, last).patient.identifier == "LATE"


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"original bytes", b"originaX bytes"),
    ],
    ids=["empty", "text", "cut short", "one changed byte in an upload"],
)
def test_a_damaged_backup_is_refused_before_anything_changes(staff, tmp_path, damage):
    case_id = pulse.save(staff.clinician, upload=Upload("a", b"original bytes"))
    backups.back_up(copy := tmp_path / "copy.db")
    copy.write_bytes(damage(copy.read_bytes()))
    with pytest.raises(StorageError):
        backups.restore(copy, replace=True)
    assert cases.get(staff.admin, case_id)


def test_a_backup_restores_over_a_ruined_database(staff, data_dir, tmp_path):
    case_id = pulse.save(staff.clinician)
    backups.back_up(tmp_path / "copy.db")
    close_database()
    (data_dir / "medcore.db").write_bytes(b"ruined" * 1000)
    assert backups.restore(tmp_path / "copy.db", replace=True).read_bytes() == b"ruined" * 1000
    assert cases.get(CONSOLE, case_id)


def test_backup_overwrites_nothing_and_invents_no_clinic(staff, data_dir, tmp_path):
    (tmp_path / "precious").write_text("keep")
    with pytest.raises(InputError, match="exists"):
        backups.back_up(tmp_path / "precious")
    with pytest.raises(InputError, match="live database"):
        backups.back_up(data_dir / "medcore.db", overwrite=True)
    assert "no clinic" in medcore("backup", tmp_path / "b.db", "--data-dir", tmp_path / "typo").stderr
    assert (tmp_path / "precious").read_text() == "keep"


def test_a_database_from_a_newer_release_is_refused_untouched(staff, data_dir):
    with database().writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    close_database()
    before = (data_dir / "medcore.db").read_bytes()
    refused = medcore("serve")
    assert refused.returncode != 0
    assert refused.stderr.count("\n") == 1
    assert "newer release" in refused.stderr
    assert (data_dir / "medcore.db").read_bytes() == before


@pytest.fixture
def next_migration(tmp_path, monkeypatch):
    def add(*statements):
        shutil.copytree(schema.MIGRATIONS, folder := tmp_path / "migrations")
        body = "".join(f"    {statement}\n" for statement in statements)
        (folder / "versions/next.py").write_text(
            "import os, pathlib\nimport sqlalchemy as sa\nfrom alembic import op\n"
            f"revision, down_revision = 'next', {schema.latest_version()!r}\ndef upgrade():\n{body}"
        )
        monkeypatch.setattr(schema, "MIGRATIONS", folder)
        close_database()

    return add


def test_a_migration_runs_behind_a_backup_that_it_then_removes(team, data_dir, next_migration):
    case_id = pulse.save(team.clinician)
    next_migration(
        "assert list(pathlib.Path(os.environ['MEDCORE_DATA_DIR']).glob('before-upgrade-*.db'))",
        "recreate = 'always' if op.get_bind().dialect.name == 'sqlite' else 'never'",
        "with op.batch_alter_table('cases', recreate=recreate) as t: t.add_column(sa.Column('new', sa.Text))",
    )
    assert cases.get(team.admin, case_id).files["trace"].size == 2
    assert list(data_dir.glob("before-*")) == []


def test_a_failed_migration_changes_nothing_and_keeps_its_backup(team, data_dir, next_migration):
    case_id = pulse.save(team.clinician)
    original = schema.MIGRATIONS
    next_migration("op.drop_table('attachments')", "raise RuntimeError")
    with pytest.raises(StorageError, match="upgrade failed"):
        database()
    schema.MIGRATIONS = original
    assert cases.get(team.admin, case_id).files["trace"].size == 2
    (kept,) = data_dir.glob("before-upgrade-*.db")
    with closing(sqlite3.connect(kept)) as connection:
        assert connection.execute("SELECT count(*) FROM cases").fetchone() == (1,)


def test_a_sqlite_clinic_copies_into_postgresql(staff, postgres_url, monkeypatch):
    case_id = pulse.save(staff.clinician, "Żółć", 130, password=PASSWORD)
    erased = pulse.save(staff.clinician, "ERASED")
    erasure.erase(staff.admin, 2, "ERASED", PASSWORD)
    before = cases.get(staff.admin, case_id)
    assert medcore("copy", postgres_url).returncode == 0
    assert "already holds a clinic" in medcore("copy", postgres_url).stderr

    monkeypatch.setenv("MEDCORE_DATABASE_URL", postgres_url)
    close_database()
    clinician = logins.identify(logins.sign_in("clinician", PASSWORD))
    assert database().engine.name == "postgresql"
    assert cases.get(clinician, case_id) == before
    assert pulse.save(clinician) == erased + 1


def test_the_user_commands(data_dir):
    assert (
        medcore("user", "add", "=sum", "--role", "viewer", "--password-stdin", typed=PASSWORD).returncode == 0
    )
    assert "10 to 256" in medcore("user", "password", "=sum", "--password-stdin", typed="short\n").stderr
    assert "--password-stdin" in medcore("user", "password", "=sum").stderr
    assert logins.sign_in("=sum", PASSWORD)
    assert medcore("user", "disable", "=sum").returncode == 0
    assert medcore("user", "list").stdout == "name,role,status\n'=sum,viewer,disabled\n"
