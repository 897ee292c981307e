"""Rebuild medcore/cosmesis/weights/grader.json: `python -m training.cosmesis`."""

import hashlib
from pathlib import Path

import pandas as pd

from medcore.cosmesis.fitting import SHAPE_MODELS, fit_shape
from medcore.cosmesis.grading import Grader
from medcore.cosmesis.planes import PUBLISHED_RULE
from training.data import shared_data

WEIGHTS = Path(__file__).parents[1] / "medcore" / "cosmesis" / "weights" / "grader.json"


def graded_patients() -> pd.DataFrame:
    """Return BCCT.core's measures of 143 patients by 8 annotators, with the panel's grade as `rank`."""
    table = pd.read_csv(shared_data() / "cosmesis" / "features.csv")
    return table.assign(rank=table["consensus_grade"] - 1)


def main() -> None:
    cases = graded_patients()
    shapes = tuple(fit_shape(name, cases) for name in SHAPE_MODELS)
    digest = hashlib.sha256(Grader("", PUBLISHED_RULE, shapes).to_bytes()).hexdigest()[:8]
    WEIGHTS.write_bytes(Grader(f"cosmesis-{digest}", PUBLISHED_RULE, shapes).to_bytes() + b"\n")
    print(f"Wrote {WEIGHTS}")


if __name__ == "__main__":
    main()
