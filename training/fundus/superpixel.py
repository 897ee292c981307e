"""Fit the superpixel method's two linear SVMs on `train` rows.

python -m training.fundus.superpixel             write medcore/fundus/weights/superpixel.npz
python -m training.fundus.superpixel --validate  two-fold cross-validation; writes nothing
"""

import argparse
import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from sklearn.svm import LinearSVC

from medcore.fundus import WORKING_SIDE
from medcore.fundus.geometry import CUP_LABEL, RIM_LABEL, draw_mask
from medcore.fundus.result import EyeResult, Method
from medcore.fundus.superpixel import WEIGHTS, locate_disc, segment
from medcore.fundus.superpixel.classify import COUNTS, DISC_WINDOW, Classifiers, Weights
from medcore.fundus.superpixel.features import (
    BINS,
    MAP_SIDE,
    Features,
    Labels,
    Pixels,
    Window,
    cup_features,
    disc_features,
    superpixel_means,
    superpixels,
)
from medcore.intake.image import read_image_file
from training.data import shared_data
from training.fundus.samples import VALIDATION_EVERY

KNOTS = 24  # the weights on a 256-bin histogram are linear between this many knots, which keeps them smooth
SUPERPIXELS_PER_CROP = 80


@dataclass(frozen=True)
class Recipe:
    """How one structure's examples are drawn and fitted; `crops` is the number from each set."""

    label: int
    features: Callable[[Pixels, Labels], Features]
    histograms: int
    crops: dict[str, int]
    jitter: float  # standard deviation of the window's position, in disc diameters
    penalty: float
    balanced: bool


# The paper balances both classes. For the disc that made the outline 15% too large in area.
DISC = Recipe(
    label=RIM_LABEL,
    features=disc_features,
    histograms=5,
    crops={"drishti_gs": 500, "refuge_crops": 200, "unattributed": 100, "myopia_discs": 60, "drions_db": 100},
    jitter=0.06,
    penalty=0.05,
    balanced=False,
)
CUP = Recipe(
    label=CUP_LABEL,
    features=cup_features,
    histograms=4,
    crops={"drishti_gs": 700, "refuge_crops": 200},
    jitter=0.012,
    penalty=0.1,
    balanced=True,
)


@dataclass(frozen=True)
class Labelled:
    """A `train` row that may be fitted."""

    source: str
    path: Path
    vcdr: str
    fold: int

    def read(self) -> tuple[Pixels, np.ndarray]:
        """Return the photograph at its working size, and the mask at the same size."""
        pixels = read_image_file(self.path, min_side=WORKING_SIDE).pixels
        mask = cv2.imread(str(self.path.parents[1] / "masks" / f"{self.path.stem}.png"), cv2.IMREAD_GRAYSCALE)
        assert mask is not None
        return pixels, cv2.resize(mask, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def labelled(source: str) -> list[Labelled]:
    """Return a set's `train` rows, less those that calibrate the CDR's interval."""
    folder = shared_data() / "fundus" / source
    with (folder / "labels.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "train"]
    kept = [row for number, row in enumerate(rows, 1) if number % VALIDATION_EVERY]
    return [Labelled(source, folder / "images" / r["image"], r["vcdr"], i % 2) for i, r in enumerate(kept)]


def examples(recipe: Recipe) -> Iterator[tuple[Features, np.ndarray, np.ndarray]]:
    """Yield features, classes and folds of superpixels from shifted, rescaled and mirrored crops."""
    rng = np.random.default_rng(0)
    for source, crops in recipe.crops.items():
        rows = labelled(source)
        for row, repeats in zip(rows, np.diff(np.linspace(0, crops, len(rows) + 1).round()), strict=True):
            if not repeats:
                continue
            pixels, mask = row.read()
            inside = (mask >= recipe.label).astype(np.uint8)
            for _ in range(int(repeats) * mask.any()):
                window = _window(rng, recipe, mask)
                crop = window.crop(pixels)
                labels = superpixels(crop, rng.choice(COUNTS))
                chosen = rng.permutation(labels.max() + 1)[:SUPERPIXELS_PER_CROP]
                classes = superpixel_means(window.cut(inside, MAP_SIDE), labels)[chosen, 0] > 0.5
                yield recipe.features(crop, labels)[chosen], classes, np.full(len(chosen), row.fold)


def _window(rng: np.random.Generator, recipe: Recipe, mask: np.ndarray) -> Window:
    left, top, width, height = cv2.boundingRect(mask)
    diameter = (width + height) / 2
    x, y = rng.normal((left + width / 2, top + height / 2), recipe.jitter * diameter)
    size = np.full(2, DISC_WINDOW * diameter) if recipe is DISC else np.array([width, height])
    return Window(x, y, *size * np.exp(rng.normal(0, 2 * recipe.jitter)) * (rng.choice([-1, 1]), 1))


def fit(recipe: Recipe, held_out_folds: tuple[int | None, ...] = (None,)) -> list[Weights]:
    """Return a linear SVM's weights on the paper's features, once for each fold that is held out."""
    features, classes, folds = map(np.concatenate, zip(*examples(recipe), strict=True))
    knots = np.maximum(1 - np.abs(np.linspace(0, KNOTS - 1, BINS)[:, None] - np.arange(KNOTS)), 0)
    scales = 0.2 / features[:, recipe.histograms * BINS :].std(axis=0)
    if recipe is CUP:
        scales[-1] *= 10  # the distance is one column against hundreds
    basis = block_diag(*[knots] * recipe.histograms, np.diag(scales)).astype(np.float32)
    reduced = features @ basis
    mean = reduced.mean(axis=0)
    fitted = []
    for fold in held_out_folds:
        svm = LinearSVC(C=recipe.penalty, dual=False, class_weight="balanced" if recipe.balanced else None)
        slopes = svm.fit(reduced[folds != fold] - mean, classes[folds != fold]).coef_[0]
        fitted.append(np.append(basis @ slopes, svm.intercept_[0] - mean @ slopes).astype(np.float32))
    return fitted


def validate() -> pd.DataFrame:
    """Return Dice and CDR error by set, from the paper's localiser, on photographs held out of the fit."""
    by_fold = list(map(Classifiers, fit(DISC, (0, 1)), fit(CUP, (0, 1))))
    scores = []
    for row in labelled("drishti_gs") + labelled("refuge_crops")[::9] + labelled("unattributed")[::5]:
        pixels, truth = row.read()
        stages = segment(pixels, locate_disc(pixels), by_fold[row.fold])
        if stages.disc is None or stages.cup is None:
            scores.append((row.source, 0.0, 0.0, np.nan))
            continue
        result = EyeResult.from_outlines(truth.shape[::-1], Method.SUPERPIXEL, stages.disc, stages.cup)
        found = draw_mask(result.size, result.disc, result.cup)
        disc, cup = (_dice(found >= label, truth >= label) for label in (RIM_LABEL, CUP_LABEL))
        scores.append((row.source, disc, cup, (result.vcdr or 0) - float(row.vcdr)))
    table = pd.DataFrame(scores, columns=["set", "disc Dice", "cup Dice", "CDR bias"])
    return table.assign(**{"CDR error": table["CDR bias"].abs()}).groupby("set").mean().round(3)


def _dice(found: np.ndarray, truth: np.ndarray) -> float:
    return 2 * np.count_nonzero(found & truth) / (np.count_nonzero(found) + np.count_nonzero(truth))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--validate", action="store_true")
    if parser.parse_args().validate:
        print(validate())
    else:
        np.savez(WEIGHTS, disc=fit(DISC)[0], cup=fit(CUP)[0])
