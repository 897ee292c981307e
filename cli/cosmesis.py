"""`medcore cosmesis`: measure and grade a table."""

from pathlib import Path
from typing import Annotated

import typer

from cli import tables


def command(
    table: Annotated[
        Path, typer.Argument(help="CSV or Excel, with lbc, scar and colour, or with landmarks.")
    ],
    out: tables.Out = None,
) -> None:
    """Measure breast asymmetry and suggest a Harris grade for each row of a table."""
    from medcore.cosmesis.table import grade_table
    from medcore.intake.table import read_table_bytes

    tables.check_out(out, table)
    graded = grade_table(read_table_bytes(table))
    rows = graded.rows
    tables.write(rows, out)
    for notice in graded.notices:
        typer.echo(notice, err=True)
    typer.echo(f"{len(rows):,} rows, {(rows['status'] != 'ok').sum():,} withheld.", err=True)
