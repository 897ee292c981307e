"""`medcore cosmesis`: measure and grade a table."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def command(
    table: Annotated[
        Path, typer.Argument(help="CSV or Excel, with lbc, scar and colour, or with landmarks.")
    ],
    out: Annotated[Path | None, typer.Option(help="Write the results here, not to standard output.")] = None,
) -> None:
    """Measure breast asymmetry and suggest a Harris grade for each row of a table."""
    from medcore.cosmesis.table import grade_table
    from medcore.errors import InputError
    from medcore.intake.table import MAX_BYTES
    from medcore.spreadsheet import to_csv, to_excel

    if out and out.exists() and out.samefile(table):
        raise InputError("The results would overwrite the table. Give --out another name.")
    with table.open("rb") as file:
        graded = grade_table(file.read(MAX_BYTES + 1))
    rows = graded.rows
    if out:
        out.write_bytes(to_excel(rows) if out.suffix.lower() == ".xlsx" else to_csv(rows).encode())
    else:
        sys.stdout.buffer.write(to_csv(rows).encode())
    for notice in graded.notices:
        typer.echo(notice, err=True)
    typer.echo(f"{len(rows):,} rows, {(rows['status'] != 'ok').sum():,} withheld.", err=True)
