"""A throwaway clinic to measure on."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from clinic import accounts, logins
from clinic.access import CONSOLE, Role
from clinic.environment import close_database

PASSWORD = "a benchmark password"


@contextmanager
def scratch_clinic() -> Iterator[Path]:
    """Point this process at an empty SQLite clinic, never at the real one, and yield its folder."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("MEDCORE_DATABASE_URL", "MEDCORE_HOSTNAME", "MEDCORE_PROXY"):
            os.environ.pop(name, None)
        os.environ["MEDCORE_DATA_DIR"] = str(folder := Path(scratch, "clinic"))
        try:
            yield folder
        finally:
            close_database()


def new_cookie(name: str) -> str:
    accounts.add(CONSOLE, name, Role.ADMIN, PASSWORD)
    return logins.sign_in(name, PASSWORD)


def print_table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    for row in chain([header, ("---",) * len(header)], rows):
        print(f"| {' | '.join(row)} |", flush=True)
