"""Tables for tests, made from scikit-learn's copy of the public cases."""

import numpy as np
import pandas as pd

from medcore.fna.example import public_cases
from medcore.fna.features import NAMES, magnified

FEATURES, MALIGNANT = public_cases()
CLEAR_CANCER, CLEAR_BENIGN = 2, 21


def frame(rows=slice(0, 40), **columns):
    table = pd.DataFrame(FEATURES[rows], columns=NAMES)
    return pd.concat([pd.DataFrame(columns, index=table.index), table], axis=1)


def as_csv(table, **options):
    return table.to_csv(index=False, **options).encode()


def laboratory(scale=1.0, **columns):
    """Confirmed cases that are near the public ones without being them."""
    sizes = scale * (1 + np.random.default_rng(0).choice([-0.02, 0.02], len(FEATURES)))
    table = pd.DataFrame(magnified(FEATURES, sizes), columns=NAMES)
    patients = [f"P-{row:03}" for row in table.index]
    return table.assign(**{"patient": patients, "diagnosis": np.where(MALIGNANT, "M", "B"), **columns})


def unlike_any():
    """A possible mass with a texture and an outline far beyond the public range."""
    mass = FEATURES[CLEAR_CANCER].copy()
    mass[[1, 11, 21, 4, 14, 24]] = 70, 12, 110, 0.35, 0.09, 0.6
    return mass
