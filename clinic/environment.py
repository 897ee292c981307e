"""Settings that belong to the machine, from `MEDCORE_*` variables, and the database that they select."""

import threading
from functools import cache
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL

from db.engine import Database, sqlite_url
from db.startup import open_database
from medcore.errors import MedCoreError

LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")
_opening = threading.Lock()


class Environment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MEDCORE_", env_ignore_empty=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("medcore", appauthor=False))
    database_url: str = ""
    hostname: str = ""  # the name that other computers use, over TLS
    proxy: str = ""  # the address of the proxy that ends TLS

    @property
    def folder(self) -> Path:
        return self.data_dir.expanduser().absolute()

    @property
    def address(self) -> str | URL:
        return self.database_url or sqlite_url(self.folder / "medcore.db")

    def check_listening(self, address: str | None, has_certificate: bool) -> None:
        """Refuse to start where patient data would cross a network in the clear."""
        if address not in LOCAL_NAMES and not (self.hostname and (has_certificate or self.proxy)):
            raise MedCoreError(
                "Serving beyond this computer needs TLS: set MEDCORE_HOSTNAME, and either give "
                "--certificate and --key, or declare the proxy that ends TLS in MEDCORE_PROXY."
            )


@cache
def _open() -> Database:
    environment = Environment()
    return open_database(environment.address, environment.folder)


def database() -> Database:
    """Return the clinic's database, creating or upgrading it on first use."""
    with _opening:
        return _open()


def close_database() -> None:
    with _opening:
        if _open.cache_info().currsize:
            _open().engine.dispose()
        _open.cache_clear()
