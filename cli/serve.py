"""`medcore serve`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from cli.options import DataDir


def command(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501.")] = None,
    data_dir: DataDir = None,
    address: Annotated[str, typer.Option(help="Beyond loopback, TLS is required.")] = "127.0.0.1",
    certificate: Annotated[Path | None, typer.Option(exists=True, help="TLS certificate, PEM.")] = None,
    key: Annotated[Path | None, typer.Option(exists=True, help="Its private key, PEM.")] = None,
) -> None:
    """Start the dashboard."""
    from streamlit.web import cli as streamlit

    from clinic.environment import Environment, database

    # The server checks both again; here a refusal is one line instead of a failed start.
    Environment().check_listening(address, certificate is not None)
    database()
    options = {"port": port, "address": address, "sslCertFile": certificate, "sslKeyFile": key}
    flags = [f"--server.{name}={value}" for name, value in options.items() if value]
    sys.argv = ["streamlit", "run", str(Path(__file__).parents[1] / "app.py"), *flags]
    streamlit.main()
