"""The public Wisconsin table, as scikit-learn ships it."""

import pandas as pd
from sklearn.datasets import load_breast_cancer

from medcore.fna.arrays import Flags, Floats
from medcore.fna.features import NAMES
from medcore.spreadsheet import to_csv


def public_cases() -> tuple[Floats, Flags]:
    """Return the (569, 30) features, and True for each malignant mass."""
    features, target = load_breast_cancer(return_X_y=True)
    return features, target == 0


def example_table(step: int = 1) -> bytes:
    """Return every `step`-th public case as a CSV file, with its row number as an id."""
    table = pd.DataFrame(public_cases()[0], columns=NAMES)
    table.insert(0, "id", [f"WDBC-{row + 1:03}" for row in table.index])
    return to_csv(table.iloc[::step]).encode()
