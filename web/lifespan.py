"""What happens when the server starts and stops."""

import ctypes
import gc
import logging
import platform
import sys
import threading
import traceback
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from threadpoolctl import threadpool_limits

from clinic import jobs, reports
from clinic.environment import Environment, close_database, database
from clinic.methods import all_methods

_M_ARENA_MAX = -8  # from glibc's malloc.h


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    has_certificate = bool(st.get_option("server.sslCertFile"))
    Environment().check_listening(st.get_option("server.address"), has_certificate)
    _share_heaps()
    database()
    logging.setLogRecordFactory(record_without_messages)
    warnings.formatwarning = warning_without_message
    stop = threading.Event()
    threading.Thread(target=_work, args=(stop,), name="jobs", daemon=True).start()
    print(f"MedCore is at {_address(has_certificate)}", file=sys.stderr, flush=True)
    yield
    stop.set()
    close_database()


def record_without_messages(*arguments: Any, **keywords: Any) -> logging.LogRecord:
    """Log where an exception came from but not what it says, which may quote a patient's data."""
    record = logging.LogRecord(*arguments, **keywords)
    if isinstance(record.msg, BaseException):
        record.msg = type(record.msg).__name__
    if isinstance(record.args, tuple):
        record.args = tuple(type(a).__name__ if isinstance(a, BaseException) else a for a in record.args)
    if record.exc_info:
        lines: list[str] = []
        error, seen = record.exc_info[1], set()
        while error and id(error) not in seen:
            seen.add(id(error))
            lines += [*traceback.format_tb(error.__traceback__), f"{type(error).__qualname__}\n"]
            error = error.__cause__ or error.__context__
        record.exc_info, record.exc_text = None, "".join(lines)
    return record


def warning_without_message(
    message: Warning | str, category: type[Warning], filename: str, lineno: int, line: str | None = None
) -> str:
    """Libraries quote what they warn about, such as a malformed DICOM name."""
    return f"{filename}:{lineno}: {category.__name__}\n"


def _share_heaps() -> None:
    """glibc gives threads heaps of their own, and each keeps room for every photograph that it once held."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)


def _address(has_certificate: bool) -> str:
    environment = Environment()
    if environment.proxy and environment.hostname:
        return f"https://{environment.hostname}"
    host = environment.hostname if has_certificate and environment.hostname else "localhost"
    return f"{'https' if has_certificate else 'http'}://{host}:{st.get_option('server.port')}"


def _work(stop: threading.Event) -> None:
    """Load the slow libraries while the first person is still signing in, then run the job queue."""
    try:
        for method in all_methods():
            method.warm_up()
        reports.warm_up()
    except Exception:
        logging.getLogger(__name__).exception("Warming up failed")
    threadpool_limits(1)  # cases run side by side, and idle BLAS threads would spin on their cores
    gc.freeze()  # what is loaded by now lives as long as the server, so collections need not walk it
    jobs.serve(stop)
