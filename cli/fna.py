"""`medcore fna`: a confidence of malignancy for each row of a table."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cli import tables


def command(
    table: Annotated[Path, typer.Argument(help="A CSV or Excel table of the 30 nuclear features.")],
    out: tables.Out = None,
    method: Annotated[Literal["default", "paper"], typer.Option(help="Which shipped model.")] = "default",
    model: Annotated[Path | None, typer.Option(help="A local model, downloaded from the dashboard.")] = None,
    checked: Annotated[
        bool,
        typer.Option(
            "--checked",
            help="Your laboratory has checked this model on its own confirmed cases, so calls need not "
            "hold at other magnifications.",
        ),
    ] = False,
) -> None:
    """Give each mass in an FNA table a probability of malignancy and a call."""
    from medcore.fna.analysis import analyse
    from medcore.fna.model import Model, Recipe, shipped_model
    from medcore.fna.table import read_masses
    from medcore.intake.table import read_table_bytes

    tables.check_out(out, table, model)
    scorer = Model.from_bytes(model.read_bytes()) if model else shipped_model(Recipe(method))
    analysis = analyse(read_masses(read_table_bytes(table)), scorer, checked=checked)
    rows = analysis.rows.round({"p_malignant": 4})
    tables.write(rows, out)
    scored = int((rows["status"] == "ok").sum())
    for notice in (*analysis.notices, f"{scored:,} scored, {len(rows) - scored:,} withheld."):
        typer.echo(notice, err=True)
