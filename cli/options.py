"""Options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

import typer


def _use_data_dir(folder: Path | None) -> Path | None:
    if folder:
        os.environ["MEDCORE_DATA_DIR"] = str(folder)
    return folder


DataDir = Annotated[
    Path | None,
    typer.Option(
        callback=_use_data_dir,
        metavar="DIR",
        help="The clinic's folder. Default: MEDCORE_DATA_DIR, or your user data folder.",
    ),
]
