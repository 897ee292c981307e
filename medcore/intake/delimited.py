"""The rows of a CSV file, or of any other delimited text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
from charset_normalizer import from_bytes

from medcore.errors import InputError
from medcore.intake.limits import HEADING_ROWS, check_row_count, too_many_cells
from medcore.intake.numerals import NUMBER

MAX_LINES = 2**20  # empty ones too, of which a spreadsheet can write this many
_MAX_ROW_CHARACTERS = 1_000_000  # the csv module builds a row whole, before its cells can be counted
_SAMPLE_CHARACTERS = 200_000
# A few accents among numbers are too little to tell one Windows code page from another.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = "\t;|, "


def read_rows(data: bytes, max_rows: int) -> Iterator[list[str]]:
    """Yield every row, empty ones included; refuse at once a file that plainly has over `max_rows`."""
    utf_8 = _as_utf_8(data)
    if b'"' not in utf_8:  # then no row spans lines, so they can be counted without being split
        filled = islice(re.finditer(rb"[0-9][^\r\n]*", utf_8), max_rows + HEADING_ROWS + 1)
        check_row_count(sum(1 for _ in filled) - HEADING_ROWS, max_rows)
    text = io.TextIOWrapper(io.BytesIO(utf_8), "utf-8")  # StringIO would take four bytes a character
    sample = list(islice(filter(str.strip, text.read(_SAMPLE_CHARACTERS).splitlines()), HEADING_ROWS))
    # csv.Sniffer is misled by titles and by decimal commas; the right separator frees the most numbers.
    separator = max(_SEPARATORS, key=lambda candidate: _numbers_freed(sample, candidate))
    text.seek(0)
    row_characters = last_good_line = 0

    def lines() -> Iterator[str]:
        nonlocal row_characters
        for _ in range(MAX_LINES):
            if not (line := text.readline(_MAX_ROW_CHARACTERS + 1)):
                return
            if (row_characters := row_characters + len(line)) > _MAX_ROW_CHARACTERS:
                raise too_many_cells()
            yield line.rstrip("\n").strip(" ") + "\n"
        if text.read(1):
            raise InputError(
                f"The file has more than {MAX_LINES:,} lines. Remove the empty ones, or split it."
            )

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            row_characters, last_good_line = 0, reader.line_num
            yield row
    except csv.Error:
        raise InputError(
            f"Line {last_good_line + 1} has an unmatched quotation mark or an overlong cell. "
            "Correct it, or save the table again from a spreadsheet program."
        ) from None


def _as_utf_8(data: bytes) -> bytes:
    decoded = from_bytes(data, cp_isolation=_ENCODINGS, threshold=np.inf).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("This file is not a table. Save it as CSV (UTF-8) or as an Excel workbook.")
    return text.encode()


def _numbers_freed(lines: list[str], separator: str) -> tuple[int, int]:
    rows = [[cell.strip('" ') for cell in line.split(separator)] for line in lines]
    widest = max(map(len, rows), default=0)
    cells = [cell for row in rows if 2 * len(row) > widest for cell in row]
    numbers = sum(bool(re.fullmatch(NUMBER, cell.replace(",", "."))) for cell in cells)
    return (numbers, 0) if separator == " " else (numbers, widest)
