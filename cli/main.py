"""The `medcore` command. Subcommands import their libraries late, so that `--help` answers at once."""

import typer

from cli import cosmesis, fna, fundus, serve, storage, users
from medcore.errors import MedCoreError

app = typer.Typer(
    help="FNA tables, fundus photographs and breast cosmesis, for clinicians.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("serve")(serve.command)
app.command("fna")(fna.command)
app.command("fundus")(fundus.command)
app.command("cosmesis")(cosmesis.command)
app.add_typer(users.app, name="user")
app.add_typer(storage.app)


def main() -> None:
    """Run the command, turning a refusal into one line on standard error."""
    try:
        app(prog_name="medcore")
    except (MedCoreError, OSError) as error:
        raise SystemExit(f"medcore: {error}") from None
    except MemoryError:
        raise SystemExit("medcore: There is not enough memory for this input. Split it.") from None
