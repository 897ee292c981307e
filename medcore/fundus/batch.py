"""Screening many files into a folder of results, on one thread, several, or a Dask cluster.

Only this process touches the disk: workers get a file's bytes and return a row and a mask, so a cluster
needs no shared file system. Each finished photograph leaves a note, named after everything that decides
its result. A run after an interruption reuses those notes, and a run that finishes removes them.
"""

import csv
import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from joblib import Parallel, delayed, parallel_config

from medcore import intake, spreadsheet
from medcore.errors import InputError, MedCoreError
from medcore.fundus import model_version
from medcore.fundus.photograph import RESULT_COLUMNS, Row, analyse_file, result_row, unreadable_row
from medcore.fundus.referral import EyeCase, Lines
from medcore.fundus.result import Eye, Method
from medcore.intake.image import read_bytes

COLUMNS = ("file", *RESULT_COLUMNS, "mask", "patient_id", "taken_on", "model")
RESULTS, MASKS, NOTES = "results.csv", "masks", ".unfinished"
CLUSTER_PATIENCE_S = 30
_MAX_STEM_BYTES = 120


@dataclass(frozen=True)
class _Screened:
    file: str
    row: Row
    key: str = ""  # empty if there is nothing new to keep
    mask: bytes = b""


def screen(
    files: Sequence[Path],
    out: Path,
    method: Method = Method.NETWORK,
    lines: Lines | None = None,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Iterator[Row]:
    """Yield one row for each file, in order, and write `out`/results.csv after the last.

    Parameters
    ----------
    files : sequence of Path
    out : Path
        The folder for results.csv and the masks.
    method : Method
    lines : Lines, optional
    jobs : int
        Threads on this machine.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then do the analysis.
    """
    with _workers(jobs, scheduler) as parallel:
        for folder in (out / MASKS, out / NOTES):
            folder.mkdir(parents=True, exist_ok=True)
        # Left in place, an earlier run's table would pass for this one's after an interruption.
        (out / RESULTS).unlink(missing_ok=True)
        tasks = (_task(file, out, method, lines or Lines()) for file in files)
        with (out / NOTES / RESULTS).open("w", encoding="utf-8", newline="") as table:
            writer = csv.DictWriter(table, COLUMNS)
            writer.writeheader()
            for screened in parallel(tasks):
                row = _keep(screened, out)
                writer.writerow({column: spreadsheet.inert(text) for column, text in row.items()})
                yield row
    (out / NOTES / RESULTS).replace(out / RESULTS)
    shutil.rmtree(out / NOTES)


@contextmanager
def _workers(jobs: int, scheduler: str | None) -> Iterator[Parallel]:
    if scheduler is None:
        # Decoding, the networks and PNG writing release the GIL, and threads share the weights.
        yield Parallel(jobs, backend="threading", return_as="generator")
        return
    if not find_spec("distributed"):
        raise InputError("A scheduler needs the extra medcore[dask]. Install it here and on the workers.")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=CLUSTER_PATIENCE_S)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {scheduler}. Check the address.") from None
    with client, parallel_config("dask", wait_for_workers_timeout=CLUSTER_PATIENCE_S):
        try:
            client.wait_for_workers(1, CLUSTER_PATIENCE_S)
        except TimeoutError:
            raise InputError("The Dask scheduler has no workers. Start some, and run again.") from None
        yield Parallel(-1, batch_size=1, return_as="generator")


@cache
def _fingerprint(method: Method) -> str:
    """Return a digest of the weights and the code that turn a file into a row."""
    folders = (Path(__file__).parent, Path(intake.__file__).parent)
    sources = sorted(path.read_text("utf-8") for folder in folders for path in folder.rglob("*.py"))
    return hashlib.sha256("".join([model_version(method), *sources]).encode()).hexdigest()


def _task(path: Path, out: Path, method: Method, lines: Lines) -> object:
    name = os.fsencode(path).decode(errors="replace")
    try:
        data = read_bytes(path)
    except InputError as error:
        return delayed(_Screened)(name, unreadable_row(str(error)))
    except OSError as error:
        return delayed(_Screened)(
            name, unreadable_row(f"{error.strerror}. Check the file's name and rights.")
        )
    digest = hashlib.sha256(f"{name} {lines} {_fingerprint(method)}".encode())
    digest.update(data)
    key = digest.hexdigest()
    if row := _finished(out, key):
        return delayed(_Screened)(name, row)
    return delayed(_screen_one)(name, data, key, method, lines, _fingerprint(method))


def _screen_one(name: str, data: bytes, key: str, method: Method, lines: Lines, expected: str) -> _Screened:
    if _fingerprint(method) != expected:
        raise MedCoreError("A worker has another version of MedCore. Install the same one everywhere.")
    try:
        photo, result = analyse_file(data, method)
    except InputError as error:
        return _Screened(name, unreadable_row(str(error)))
    tags = photo.tags
    row = result_row(EyeCase(result, eye=Eye(tags.eye) if tags.eye else None), lines)
    row |= {
        "patient_id": tags.patient_id,
        "taken_on": str(tags.taken_on or ""),
        "model": model_version(method),
    }
    return _Screened(name, row, key, result.mask_png() if result.graded else b"")


def _finished(out: Path, key: str) -> Row | None:
    """Return an interrupted run's row, if both its note and its mask are whole."""
    try:
        note = json.loads((out / NOTES / key).read_bytes())
        mask = (out / note["row"]["mask"]).read_bytes() if "mask" in note["row"] else b""
    except (OSError, ValueError):
        return None
    return note["row"] if hashlib.sha256(mask).hexdigest() == note["mask_sha256"] else None


def _keep(screened: _Screened, out: Path) -> Row:
    row = {"file": screened.file} | screened.row
    if screened.mask:
        stem = Path(screened.file).stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore")
        whole_path = hashlib.sha256(screened.file.encode()).hexdigest()[:12]  # tells same-named files apart
        row["mask"] = f"{MASKS}/{stem}-{whole_path}.png"
        (out / row["mask"]).write_bytes(screened.mask)
    if screened.key:
        note = {"row": row, "mask_sha256": hashlib.sha256(screened.mask).hexdigest()}
        (out / NOTES / screened.key).write_text(json.dumps(note))
    return row
