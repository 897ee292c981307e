"""Bytes to a grid of text cells, and text cells to numbers, for every method that reads a table."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import python_calamine as calamine
from charset_normalizer import from_bytes
from numpy.typing import NDArray

from medcore.errors import InputError

MAX_BYTES = 100_000_000
MAX_ROWS = 120_000
MAX_COLUMNS = 500
MAX_CELLS = 6_000_000  # about 0.7 GB while a file is read
MAX_UNPACKED_BYTES = 400_000_000  # of a workbook's XML

_HEADING_ROWS = 50  # titles and headers do not count against a row limit
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A few accents among numbers are too little to tell one Windows code page from another.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = "\t;|, "
_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NOT_A_TABLE = "This file is not a table. Save it as CSV (UTF-8) or as an Excel workbook."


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
    if len(data) > MAX_BYTES:
        raise InputError(f"The file is larger than {MAX_BYTES // 10**6} MB. Split it into smaller tables.")
    rows, notices = _workbook_rows(data) if data.startswith(_WORKBOOK_SIGNATURES) else (_text_rows(data), ())
    kept: dict[int, list[str]] = {}
    width = 0
    for number, row in enumerate(rows, 1):
        if any(row):
            kept[number] = row
            width = max(width, len(row))
            check_row_count(len(kept) - _HEADING_ROWS, max_rows)
            _check_size(len(kept), width)
    for row in kept.values():
        row += [""] * (width - len(row))
    cells = pd.DataFrame(list(kept.values()), index=list(kept), columns=range(1, width + 1), dtype="str")
    cells = cells.apply(lambda column: column.str.strip())
    filled = cells != ""
    if not filled.any(axis=None):
        raise InputError("The file is empty. Choose a table with at least one row.")
    return Table(cells.loc[filled.any(axis=1), filled.any(axis=0)], notices)


def read_table_bytes(path: Path) -> bytes:
    """Return a file's content, stopping just past the size that `read_table` refuses."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def check_row_count(count: int, max_rows: int) -> None:
    """Refuse a table of `count` rows if that is more than `max_rows`."""
    if count > max_rows:
        raise InputError(f"The table has more than {max_rows:,} rows. Split it into smaller tables.")


def parse_numbers(cells: pd.DataFrame) -> NDArray[np.float64]:
    """Return text `cells` as floats of the same shape, with NaN for all that is not a finite number.

    Decimal points and decimal commas both work. Whether "1,095" or "1.095" holds a thousands separator
    is settled by the other cells; if they use both decimal marks, such a cell in the rarer one is NaN.
    """
    if cells.empty:
        return np.empty(cells.shape)
    text = pd.concat([column for _, column in cells.items()], ignore_index=True).astype("str")
    if text.str.contains(",", regex=False).any():
        text = _with_decimal_points(text)
    numeric = text.str.fullmatch(_NUMBER)
    if (unusual := ~numeric & (text != "")).any():
        tidied = text[unusual].str.normalize("NFKC").str.replace("−", "-")
        text[unusual] = tidied.str.replace(r"^(-?\d{1,3})[ '’](\d{3}(?:\.\d*)?)$", r"\1\2", regex=True)
        numeric[unusual] = text[unusual].str.fullmatch(_NUMBER)
    values = text.where(numeric).astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan).reshape(cells.shape, order="F")


def _with_decimal_points(text: pd.Series) -> pd.Series:
    grouped = {mark: text.str.fullmatch(rf"-?[1-9]\d{{0,2}}[{mark}]\d{{3}}") for mark in ".,"}
    votes = {mark: (text.str.contains(rf"\d[{mark}]\d+$") & ~grouped[mark]).sum() for mark in ".,"}
    decimal, other = ".," if (votes["."], grouped["."].any()) > (votes[","], False) else ",."
    thousands = text.str.fullmatch(rf"-?[1-9]\d{{0,2}}(?:[{other}]\d{{3}})+(?:[{decimal}]\d*)?")
    text = text.mask(thousands, text[thousands].str.replace(other, "", regex=False))
    if votes[other]:
        text = text.mask(grouped[other], "")
    return text.str.replace(",", ".", regex=False)


def _check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has more than {MAX_COLUMNS} columns or {MAX_CELLS:,} cells. "
            "Remove the columns and stray cells that are not needed, or split it."
        )


def _text_rows(data: bytes) -> Iterator[list[str]]:
    decoded = from_bytes(data, cp_isolation=_ENCODINGS, threshold=np.inf).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError(_NOT_A_TABLE)
    sample = list(islice(filter(str.strip, text[:200_000].splitlines()), _HEADING_ROWS))
    # csv.Sniffer is misled by titles and by decimal commas; the right separator frees the most numbers.
    separator = max(_SEPARATORS, key=lambda candidate: _numbers_freed(sample, candidate))
    lines = (line.rstrip("\n").strip(" ") + "\n" for line in io.StringIO(text, newline=None))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    last_good_line = 0
    try:
        for row in reader:
            last_good_line = reader.line_num
            yield row
    except csv.Error:
        raise InputError(
            f"Line {last_good_line + 1} has an unmatched quotation mark or an overlong cell. "
            "Correct it, or save the table again from a spreadsheet program."
        ) from None


def _numbers_freed(lines: list[str], separator: str) -> tuple[int, int]:
    rows = [[cell.strip('" ') for cell in line.split(separator)] for line in lines]
    widest = max(map(len, rows), default=0)
    cells = [cell for row in rows if 2 * len(row) > widest for cell in row]
    numbers = sum(bool(re.fullmatch(_NUMBER, cell.replace(",", "."))) for cell in cells)
    return (numbers, 0) if separator == " " else (numbers, widest)


def _workbook_rows(data: bytes) -> tuple[Iterable[list[str]], tuple[str, ...]]:
    try:
        if data.startswith(b"PK"):
            _check_archive(data)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in workbook.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
        ]
    except (calamine.CalamineError, zipfile.BadZipFile):
        raise InputError(
            "This file is not a readable workbook: it may be damaged or protected by a password. "
            "Save it again as .xlsx or CSV."
        ) from None
    sheets = [sheet for sheet in sheets if sheet.height]
    if not sheets:
        return (), ()
    chosen = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    rows = chosen.to_python(skip_empty_area=False, preserve_errors=True)
    notice = f"The workbook has {len(sheets)} sheets; only the largest, “{chosen.name}”, was read."
    return ([_cell_text(cell) for cell in row] for row in rows), (notice,) if len(sheets) > 1 else ()


def _check_archive(data: bytes) -> None:
    """Refuse an oversized workbook from its stated extent, since a sheet is unpacked as a dense grid."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError("The workbook is too large to read. Split it, or save the table as CSV.")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    extent = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
                if extent:
                    columns = sum((letter - 64) * 26**place for place, letter in enumerate(extent[1][::-1]))
                    _check_size(int(extent[2]), columns)


def _cell_text(cell: object) -> str:
    if isinstance(cell, calamine.CellError):
        return cell.value
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
