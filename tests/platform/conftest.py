import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest

from benchmarks import harness
from tests.support import pulse
from tests.support.clinic import hire

IN_MEMORY = Path("/dev/shm")


@pytest.fixture(autouse=True)
def _pulse_method(monkeypatch):
    pulse.register(monkeypatch)


@pytest.fixture(scope="session")
def postgres():
    """A real PostgreSQL of our own, on loopback."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    port, pg_ctl = harness.free_port(), Path(initdb).with_name("pg_ctl")
    with tempfile.TemporaryDirectory(dir=IN_MEMORY if IN_MEMORY.is_dir() else None) as folder:
        if user:
            shutil.chown(folder, user)

        def run(*command):
            subprocess.run(
                [*command, "-D", f"{folder}/data"], user=user, cwd=folder, check=True, capture_output=True
            )

        run(initdb, "--username=medcore", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        run(pg_ctl, "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -c fsync=off")
        yield f"postgresql://medcore@127.0.0.1:{port}"
        run(pg_ctl, "stop", "--mode=immediate")


@pytest.fixture
def postgres_url(postgres):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgres}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield f"{postgres}/{name}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def team(request, data_dir, monkeypatch):
    """The `staff`, once on each database."""
    if request.param == "postgresql":
        monkeypatch.setenv("MEDCORE_DATABASE_URL", request.getfixturevalue("postgres_url"))
    return hire()
