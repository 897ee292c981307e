"""Bytes to a grid of text cells, for every method that reads a table."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from medcore.errors import InputError
from medcore.intake import delimited, workbook
from medcore.intake.limits import (
    HEADING_ROWS,
    MAX_BYTES,
    MAX_ROWS,
    check_extent,
    check_row_count,
    check_table_bytes,
)
from medcore.intake.numerals import parse_numbers

__all__ = [
    "MAX_BYTES",
    "MAX_ROWS",
    "Table",
    "check_row_count",
    "parse_numbers",
    "read_table",
    "read_table_bytes",
]

_ROWS_AT_ONCE = 500
_ROW = pa.list_(pa.large_string())


@dataclass(frozen=True)
class Table:
    """Every row of a file that is not empty, titles and header included.

    Attributes
    ----------
    cells : pandas.DataFrame
        Stripped text, "" where blank. The index is the row's number in the file and the column labels
        are the columns' numbers, both from 1. Columns that are empty throughout are left out.
    notices : tuple of str
        What the user should be told about how the file was read.
    """

    cells: pd.DataFrame
    notices: tuple[str, ...] = ()


def read_table(data: bytes, *, max_rows: int = MAX_ROWS) -> Table:
    """Read delimited text or a workbook, whatever the file is called.

    Parameters
    ----------
    data : bytes
        The file's content.
    max_rows : int
        Reading stops with a refusal soon after this many rows. Titles and headers are allowed for, so a
        caller that needs the exact limit checks its own data rows with `check_row_count`.

    Raises
    ------
    InputError
        If the file is empty, damaged, not a table, or past a limit.
    """
    check_table_bytes(len(data))
    if data.startswith(workbook.SIGNATURES):
        rows, notices = workbook.read_rows(data, max_rows)
    else:
        rows, notices = delimited.read_rows(data, max_rows), ()
    cells = _grid(rows, max_rows)
    filled = cells != ""
    if not filled.any(axis=None):
        raise InputError("The file is empty. Choose a table with at least one row.")
    return Table(cells.loc[filled.any(axis=1), filled.any(axis=0)], notices)


def read_table_bytes(path: Path) -> bytes:
    """Return a file's content, refusing an oversized one without reading it."""
    check_table_bytes(path.stat().st_size)
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)  # a pipe states no size


def _grid(rows: Iterable[list[str]], max_rows: int) -> pd.DataFrame:
    """Pack the rows into Arrow as they come, where a cell takes a quarter of a Python string's room."""
    numbers: list[int] = []
    packed, waiting, width = [], [], 0
    for number, row in enumerate(rows, 1):
        if any(row):
            numbers.append(number)
            waiting.append(row)
            width = max(width, len(row))
            check_row_count(len(numbers) - HEADING_ROWS, max_rows)
            check_extent(len(numbers), width)
            if len(waiting) == _ROWS_AT_ONCE:
                packed.append(pa.array(waiting, _ROW))
                waiting = []
    ragged = pa.concat_arrays([*packed, pa.array(waiting, _ROW)])
    starts, lengths = ragged.offsets.to_numpy()[:-1], np.diff(ragged.offsets)
    columns = (ragged.values.take(pa.array(starts + at, mask=lengths <= at)) for at in range(width))
    stripped = (pd.array(pc.utf8_trim_whitespace(column.fill_null("")), "str") for column in columns)
    return pd.DataFrame(dict(enumerate(stripped, 1)), index=numbers)
