"""The rows of a workbook's largest sheet.

A file of 100 kB can unpack to many gigabytes, and calamine aborts its process when memory runs out. So it
runs in a process of its own, this module, which writes one JSON line of remarks and then one for each row.
"""

import io
import json
import subprocess
import sys
import zipfile
from collections.abc import Iterator

import python_calamine as calamine

from medcore.errors import InputError
from medcore.intake.limits import HEADING_ROWS, MAX_BYTES, check_extent, check_row_count

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 400_000_000  # of its XML
_MAX_MEMORY_BYTES = 1_000_000_000
_MAX_CPU_S = 60
_TOO_LARGE = (
    "The workbook is too large to read. Remove stray cells and other sheets, or save the table as CSV."
)


def read_rows(data: bytes, max_rows: int) -> tuple[Iterator[list[str]], tuple[str, ...]]:
    """Return every row, empty ones included, and what the user should be told about the choice of sheet."""
    # -P keeps the working folder off the import path. Standard error could quote a cell.
    command = [sys.executable, "-P", "-m", __name__, str(max_rows)]
    reader = subprocess.run(command, input=data, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    if reader.returncode == 1:  # an exception, where a limit ends the process abruptly
        raise InputError("The workbook reader failed. Save the table as CSV, and tell your administrator.")
    if reader.returncode:
        raise InputError(_TOO_LARGE)
    lines = map(json.loads, io.BytesIO(reader.stdout))
    remarks = next(lines)
    if "refusal" in remarks:
        raise InputError(remarks["refusal"])
    return lines, tuple(remarks["notices"])


def _main(max_rows: int) -> None:
    _limit_this_process()
    try:
        sheets = _filled_sheets(sys.stdin.buffer.read())
        chosen = max(sheets, key=lambda sheet: sheet.height * sheet.width)
        last_row, last_column = chosen.end or (0, 0)
        check_extent(last_row + 1, last_column + 1)
        rows = chosen.to_python(skip_empty_area=False, preserve_errors=True)
        check_row_count(sum(map(any, rows)) - HEADING_ROWS, max_rows)
    except InputError as error:
        print(json.dumps({"refusal": str(error)}))
        return
    notice = f"The workbook has {len(sheets)} sheets; only the largest, “{chosen.name}”, was read."
    print(json.dumps({"notices": [notice] if len(sheets) > 1 else []}))
    characters = 0
    for row in rows:
        line = json.dumps([_cell_text(cell) for cell in row], separators=(",", ":"))
        if (characters := characters + len(line)) > 2 * MAX_BYTES:
            raise MemoryError
        print(line)


def _limit_this_process() -> None:
    if sys.platform == "linux":  # Windows has no such limits, and macOS does not enforce the one on memory
        import resource

        wanted = {resource.RLIMIT_DATA: _MAX_MEMORY_BYTES, resource.RLIMIT_CPU: _MAX_CPU_S}
        for kind, most in (wanted | {resource.RLIMIT_CORE: 0}).items():
            now, hard = resource.getrlimit(kind)
            if now == resource.RLIM_INFINITY or now > most:
                resource.setrlimit(kind, (most, hard))


def _filled_sheets(data: bytes) -> list[calamine.CalamineSheet]:
    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise InputError(_TOO_LARGE)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in workbook.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
        ]
    except (InputError, MemoryError):
        raise
    except BaseException:  # A Rust panic is not an Exception.
        raise InputError(
            "This file is not a readable workbook: it may be damaged, be protected by a password, or have "
            "stray cells far outside its table. Save the table again as .xlsx or CSV."
        ) from None
    if filled := [sheet for sheet in sheets if sheet.height]:
        return filled
    raise InputError("The workbook is empty. Choose a table with at least one row.")


def _cell_text(cell: object) -> str:
    if isinstance(cell, calamine.CellError):
        return cell.value
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


if __name__ == "__main__":
    try:
        _main(int(sys.argv[1]))
    except MemoryError:
        sys.exit(2)
