"""`medcore fundus`."""

import sys
import warnings
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

_OUTCOMES = {"yes": "refer", "borderline": "borderline", "no": "no criterion met"}


def command(
    paths: Annotated[list[Path], typer.Argument(help="Photographs, or folders of them.")],
    out: Annotated[Path, typer.Option(help="Folder for results.csv and the masks.")],
    method: Annotated[
        Literal["network", "superpixel"], typer.Option(help="What outlines the disc.")
    ] = "network",
    jobs: Annotated[int, typer.Option(min=1, help="Photographs analysed at once on this machine.")] = 1,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask cluster.")] = None,
    vcdr_line: Annotated[float | None, typer.Option(help="Refer from this CDR on, in place of 0.6.")] = None,
) -> None:
    """Screen fundus photographs for glaucoma. Run it again to resume after an interruption."""
    import cv2
    from PIL.Image import DecompressionBombWarning
    from rich.console import Console
    from rich.progress import track

    from medcore.fundus import batch, folders
    from medcore.fundus.referral import Lines
    from medcore.fundus.result import Method

    cv2.setNumThreads(1)  # --jobs alone decides how many cores are used
    warnings.simplefilter("ignore", DecompressionBombWarning)  # such a file's row says that it is too large
    lines = Lines() if vcdr_line is None else Lines(vcdr=vcdr_line)
    files, others = folders.find_photographs(paths, leave_out=out / batch.MASKS)
    rows = batch.screen(files, out, Method(method), lines, jobs=jobs, scheduler=scheduler)
    if sys.stderr.isatty():
        rows = iter(track(rows, "Screening", len(files), console=Console(stderr=True), transient=True))
    counts = Counter(_OUTCOMES.get(row.get("refer", ""), row["status"]) for row in rows)
    summary = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
    passed_over = f" Other files passed over: {others}." if others else ""
    typer.echo(f"{summary}. Results are in {out / batch.RESULTS}.{passed_over}", err=True)
