"""What the examples show: the public Wisconsin table, as scikit-learn ships it, and a drawn smear."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from skimage.draw import polygon
from sklearn.datasets import load_breast_cancer

from medcore.fna.arrays import Flags, Floats
from medcore.fna.features import NAMES
from medcore.spreadsheet import to_csv

_SMEAR_SHAPE = (500, 900)
_BACKGROUND, _CYTOPLASM, _NUCLEUS = (240, 234, 240), (205, 190, 220), (95, 60, 135)
_WAVES = {2: 0.2, 3: 0.07, 5: 0.04}  # the largest swing of the radius at each harmonic


def public_cases() -> tuple[Floats, Flags]:
    """Return the (569, 30) features, and True for each malignant mass."""
    features, target = load_breast_cancer(return_X_y=True)
    return features, target == 0


def example_table(step: int = 1) -> bytes:
    """Return every `step`-th public case as a CSV file, with its row number as an id."""
    table = pd.DataFrame(public_cases()[0], columns=NAMES)
    table.insert(0, "id", [f"WDBC-{row + 1:03}" for row in table.index])
    return to_csv(table.iloc[::step]).encode()


def example_smear(seed: int = 0) -> tuple[NDArray[np.uint8], list[Floats]]:
    """Return a drawn smear, which is no one's, and the true (x, y) outline of each of its 15 nuclei."""
    rng = np.random.default_rng(seed)
    image = np.full((*_SMEAR_SHAPE, 3), _BACKGROUND, float)
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    outlines = []
    for row, column in np.ndindex(3, 5):
        centre = rng.uniform(-25, 25, 2) + np.array([110 + 170 * column, 90 + 160 * row])
        waves = np.sum(
            [rng.uniform(0, size) * np.cos(k * angles + rng.uniform(0, 7)) for k, size in _WAVES.items()],
            axis=0,
        )
        spokes = (rng.uniform(18, 32) * (1 + waves))[:, None] * np.column_stack(
            [np.cos(angles), np.sin(angles)]
        )
        for scale, colour in ((1.7, _CYTOPLASM), (1, _NUCLEUS)):
            x, y = (centre + scale * spokes).T - 0.5
            image[polygon(y, x, _SMEAR_SHAPE)] = colour
        outlines.append(centre + spokes)
    chromatin = gaussian_filter(rng.normal(0, 45, _SMEAR_SHAPE), 1.5) * (1.1 - image[..., 1] / 255)
    image = gaussian_filter(image, (1, 1, 0)) + chromatin[..., None]
    return image.clip(0, 255).astype(np.uint8), outlines
