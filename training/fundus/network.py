"""Rebuild both networks and the intervals. Runs that already have a checkpoint under --work are reused."""

import argparse
from pathlib import Path
from typing import NamedTuple

import cv2
import torch

from medcore.fundus.network import WEIGHTS
from training.fundus.calibrate import calibrate
from training.fundus.export import export
from training.fundus.fit import fit
from training.fundus.samples import WORK, load_samples


class Run(NamedTuple):
    """One fit. The first set in `without` is the one that the run is then measured on."""

    stage: str
    steps: int
    without: tuple[str, ...] = ()
    start: str = ""


RUNS = {
    "locator": Run("locator", 4000),
    "no_drishti": Run("outliner", 3000, ("drishti_gs", "drions_db")),
    "no_refuge": Run("outliner", 2000, ("refuge_crops",)),
    "outliner": Run("outliner", 14000, start="no_drishti"),
}


def rebuild(work: Path) -> None:
    """Fit every run, ship the two that saw every set, and calibrate with the others."""
    samples, left_out = load_samples(work), {}
    for name, run in RUNS.items():
        checkpoint = work / f"{name}.pt"
        if not checkpoint.exists():
            fitted = [s for s in samples if not s.validation and s.source not in run.without]
            fit(run.stage, fitted, run.steps, checkpoint, work / f"{run.start}.pt" if run.start else None)
        export(run.stage, checkpoint, work / name if run.without else WEIGHTS)
        if run.without:
            export("locator", work / "locator.pt", work / name)
            left_out[run.without[0]] = work / name
    calibrate(samples, left_out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=WORK)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    rebuild(parser.parse_args().work)
