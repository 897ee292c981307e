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
from training.fundus.samples import WORK, Sample, load_samples
from training.fundus.teacher import with_consensus


class Run(NamedTuple):
    """One fit, which may `start` from another's weights and learn from a `teacher`'s cups."""

    stage: str
    steps: int
    without: tuple[str, ...] = ()
    start: str = ""
    teacher: str = ""


RUNS = {
    "first_locator": Run("locator", 4000),
    "locator": Run("locator", 8000, start="first_locator"),
    "no_drishti": Run("outliner", 3000, ("drishti_gs", "drions_db")),
    "no_refuge": Run("outliner", 2000, ("refuge_crops",)),
    "teacher": Run("teacher", 2400),
    "first_outliner": Run("outliner", 14000, start="no_drishti"),
    "outliner": Run("outliner", 10000, start="first_outliner", teacher="teacher"),
}
LEFT_OUT = ("no_drishti", "no_refuge")  # each is measured on the first set that it never saw


def checkpoint(name: str, samples: list[Sample], work: Path) -> Path:
    """Return the run's weights, fitting it and those that it builds on if need be."""
    run, path = RUNS[name], work / f"{name}.pt"
    if not path.exists():
        fitted = [sample for sample in samples if not sample.validation and sample.source not in run.without]
        if run.teacher:
            fitted = with_consensus(fitted, checkpoint(run.teacher, samples, work))
        fit(run.stage, fitted, run.steps, path, checkpoint(run.start, samples, work) if run.start else None)
    return path


def rebuild(work: Path) -> None:
    """Ship the two networks that saw every set, and calibrate with the outliners that did not."""
    samples = load_samples(work)
    for name, folder in {"outliner": WEIGHTS, **{name: work / name for name in LEFT_OUT}}.items():
        export("locator", checkpoint("locator", samples, work), folder)
        export("outliner", checkpoint(name, samples, work), folder)
    calibrate(samples, {RUNS[name].without[0]: work / name for name in LEFT_OUT})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=WORK)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    rebuild(parser.parse_args().work)
