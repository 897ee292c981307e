"""`medcore backup`, `restore`, `copy` and `compact`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cli.options import DataDir

app = typer.Typer()


@app.command()
def backup(
    file: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE if it exists.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Write the whole clinic to one verified file, while the server runs."""
    from clinic import backups

    backups.back_up(file, overwrite=overwrite)
    typer.echo(f"Wrote and verified {file}.", err=True)


@app.command()
def restore(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Restore over existing data.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Verify a backup, then restore it."""
    from clinic import backups

    if not replace and sys.stdin.isatty() and backups.would_overwrite(file):
        replace = typer.confirm("The clinic already holds data. Replace them?", abort=True, err=True)
    kept = backups.restore(file, replace=replace)
    typer.echo("Restored." + (f" The replaced data are in {kept}." if kept else ""), err=True)


@app.command()
def copy(database_url: str, data_dir: DataDir = None) -> None:
    """Copy the clinic into an empty PostgreSQL database."""
    from clinic import backups

    backups.copy_to(database_url)
    typer.echo("Copied. Set MEDCORE_DATABASE_URL to use the new database.", err=True)


@app.command()
def compact(data_dir: DataDir = None) -> None:
    """Rewrite the SQLite file without its deleted data."""
    from clinic import backups

    backups.compact()
    typer.echo("Compacted.", err=True)
