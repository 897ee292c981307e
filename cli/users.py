"""`medcore user`."""

import sys
from typing import Annotated, Literal

import typer

from cli import tables
from cli.options import DataDir

app = typer.Typer(help="Manage accounts.", no_args_is_help=True)
FromStdin = Annotated[bool, typer.Option("--password-stdin", help="Read the password from standard input.")]


@app.command()
def add(
    name: str,
    role: Annotated[Literal["admin", "clinician", "viewer"], typer.Option()],
    password_stdin: FromStdin = False,
    data_dir: DataDir = None,
) -> None:
    """Create an account."""
    from clinic import accounts
    from clinic.access import CONSOLE, Role

    accounts.add(CONSOLE, name, Role(role), _password(password_stdin))
    typer.echo(f"Created {name} ({role}).", err=True)


@app.command("list")
def list_accounts(data_dir: DataDir = None) -> None:
    """List the accounts as CSV."""
    import pandas as pd

    from clinic import accounts
    from clinic.access import CONSOLE

    rows = [(a.name, a.role.value, "active" if a.active else "disabled") for a in accounts.list_all(CONSOLE)]
    tables.write(pd.DataFrame(rows, columns=["name", "role", "status"]))


@app.command()
def disable(name: str, data_dir: DataDir = None) -> None:
    """Disable an account, ending its open tabs and API tokens."""
    _set_active(name, False)


@app.command()
def enable(name: str, data_dir: DataDir = None) -> None:
    """Enable a disabled account."""
    _set_active(name, True)


@app.command()
def password(name: str, password_stdin: FromStdin = False, data_dir: DataDir = None) -> None:
    """Set an account's password, ending its open tabs and API tokens."""
    from clinic import accounts
    from clinic.access import CONSOLE

    accounts.reset_password(CONSOLE, name, _password(password_stdin))
    typer.echo(f"Changed the password of {name}.", err=True)


def _set_active(name: str, active: bool) -> None:
    from clinic import accounts
    from clinic.access import CONSOLE

    accounts.set_active(CONSOLE, name, active)
    typer.echo(f"{'Enabled' if active else 'Disabled'} {name}.", err=True)


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    if not sys.stdin.isatty():
        raise SystemExit("medcore: There is no terminal to ask for the password. Use --password-stdin.")
    return typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
