"""What altering a photograph does to its result."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from medcore.fundus import WORKING_SIDE, analyse
from medcore.fundus.inputs import Square
from medcore.intake.image import read_image_file
from training.fundus.alterations import HARMLESS, SPOILING, TESTING

STEADY_CDR = 0.02
WRONG_CDR = 0.1


def alter_all(paths: Iterable[Path], names: Iterable[str]) -> pd.DataFrame:
    """Return how far each alteration moves the CDR of each gradable photograph: NaN if it is refused."""
    alterations = {name: (HARMLESS | TESTING | SPOILING)[name] for name in names}
    rows = []
    for path in paths:
        pixels = read_image_file(path, min_side=WORKING_SIDE).pixels
        clean = analyse(pixels)
        if clean.vcdr is not None:
            disc = Square.around(np.array(clean.disc))
            rows.append({n: analyse(alter(pixels, disc)).vcdr for n, alter in alterations.items()})
            rows[-1] = {n: np.nan if v is None else abs(v - clean.vcdr) for n, v in rows[-1].items()}
    return pd.DataFrame(rows)


def summarise(moves: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each alteration in `alter_all`'s table."""
    columns = {
        "Photographs": len(moves),
        "Graded": moves.notna().mean(),
        f"CDR within {STEADY_CDR}": (moves <= STEADY_CDR).mean(),
        f"Graded, yet moved over {WRONG_CDR}": (moves > WRONG_CDR).mean(),
    }
    return pd.DataFrame(columns).rename_axis("Alteration").reset_index()
