"""A real, empty clinic in this process."""

import os
from dataclasses import dataclass

import pytest
from argon2 import PasswordHasher

from clinic import accounts, logins, passwords
from clinic.access import CONSOLE, Actor, Role
from clinic.environment import close_database

PASSWORD = "a long test password"


@dataclass
class Staff:
    admin: Actor
    clinician: Actor
    viewer: Actor


def signed_in(name, role):
    accounts.add(CONSOLE, name, role, PASSWORD)
    return logins.identify(logins.sign_in(name, PASSWORD))


def hire():
    return Staff(*(signed_in(role.value, role) for role in (Role.ADMIN, Role.CLINICIAN, Role.VIEWER)))


@pytest.fixture(scope="session", autouse=True)
def _never_the_real_clinic(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("MEDCORE_DATABASE_URL", "MEDCORE_HOSTNAME", "MEDCORE_PROXY"):
            patch.delenv(name, raising=False)
        patch.setenv("MEDCORE_DATA_DIR", str(tmp_path_factory.mktemp("unused")))
        patch.setenv("PATH", os.environ["PATH"] + os.pathsep + "/usr/sbin")
        patch.setattr(passwords, "_hasher", PasswordHasher(time_cost=1, memory_cost=64, parallelism=1))
        yield


@pytest.fixture
def data_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDCORE_DATA_DIR", str(tmp_path / "clinic"))
    close_database()
    yield tmp_path / "clinic"
    close_database()


@pytest.fixture
def staff(data_dir):
    """One signed-in account of each role, named after it."""
    return hire()
