"""Run the command on a set's `test` rows, and score it with the independent checker."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd

MEDCORE = Path(sys.executable).with_name("medcore")
SETS = ("drishti_gs", "papila", "myopia_discs", "gamma", "acrima")


def labelled_rows(folder: Path) -> pd.DataFrame:
    """Return the labels of a set's `test` rows."""
    return pd.read_csv(folder / "labels.csv").query("split == 'test'").reset_index(drop=True)


def screen_and_score(folder: Path, method: str, out: Path) -> dict[str, float]:
    """Screen the set in `folder` into `out`, and return what `checks/score_fundus.py` makes of it."""
    files = [folder / "images" / name for name in labelled_rows(folder)["image"]]
    subprocess.run([MEDCORE, "fundus", *files, "--out", out, "--method", method], check=True)
    checker = folder.parents[2] / "checks" / "score_fundus.py"
    return json.loads(subprocess.check_output([sys.executable, checker, folder, out]))
