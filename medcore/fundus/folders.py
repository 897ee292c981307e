"""Finding the photographs that a list of files and folders means."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from medcore.errors import InputError
from medcore.intake.image import SUFFIXES, is_dicom


def find_photographs(paths: Sequence[Path], leave_out: Path) -> tuple[list[Path], int]:
    """Return the photographs in input order, and how many other files the folders held.

    A file that is named always counts. Folders are searched in name order, with their subfolders,
    apart from hidden ones and `leave_out`.

    Raises
    ------
    InputError
        If there is no photograph.
    """
    photographs, others = [], 0
    for path in paths:
        for file in _files(path, leave_out.resolve()) if path.is_dir() else [path]:
            if file is path or _is_photograph(file):
                photographs.append(file)
            else:
                others += 1
    if not any(file.exists() for file in photographs):
        cause = "holds no photographs" if paths[0].exists() else "does not exist"
        raise InputError(f"{paths[0]} {cause}. Give photographs, or folders of them.")
    return photographs, others


def _files(folder: Path, leave_out: Path, within: tuple[Path, ...] = ()) -> Iterator[Path]:
    place = folder.resolve()
    if place == leave_out or place in within:  # the second is a link back to a folder above
        return
    for name in sorted(os.listdir(folder)):  # noqa: PTH208  (names sort alike on every system)
        if not name.startswith("."):
            path = folder / name
            yield from _files(path, leave_out, (*within, place)) if path.is_dir() else [path]


def _is_photograph(path: Path) -> bool:
    """Go by the suffix, or by content for DICOM files, which cameras often leave without one."""
    if path.suffix[1:].lower() in SUFFIXES:
        return True
    if path.name.upper() == "DICOMDIR" or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return is_dicom(file.read(256))
    except OSError:
        return True  # so that it gets a row with the cause
