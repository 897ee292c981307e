"""Where the commands put a table of results."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from medcore.errors import InputError
from medcore.spreadsheet import to_csv, to_excel

if TYPE_CHECKING:
    import pandas as pd

Out = Annotated[Path | None, typer.Option(help="Write to this .csv or .xlsx file, not to standard output.")]


def check_out(out: Path | None, *inputs: Path | None) -> None:
    if out and out.exists() and any(path and out.samefile(path) for path in inputs):
        raise InputError("--out names an input, which the results would overwrite. Choose another file.")


def write(rows: "pd.DataFrame", out: Path | None = None) -> None:
    if out:
        out.write_bytes(to_excel(rows) if out.suffix.lower() == ".xlsx" else to_csv(rows).encode())
    else:
        sys.stdout.buffer.write(to_csv(rows).encode())
