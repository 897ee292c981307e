"""The `train` rows, reduced once to the sizes that the networks learn from."""

import csv
from dataclasses import dataclass
from pathlib import Path

import cv2
import joblib
import numpy as np
from PIL import Image

from training.data import shared_data

SETS = ("drishti_gs", "refuge_crops", "unattributed", "myopia_discs", "drions_db")
SCHOOLS = {"refuge_crops": 0, "unattributed": 0, "drishti_gs": 1}  # the sets with cups, by how they are drawn
VALIDATION_EVERY = 8  # every eighth train row of a set is never fitted, and calibrates
WORK = Path("build/fundus")  # cached samples and checkpoints
PATCH_DISC_PX = 112
PATCH_PX = 320
WHOLE_PX = 448


@dataclass(frozen=True)
class View:
    """An RGB picture, its soft disc and cup masks (0-255), and the disc's centre and size in its pixels."""

    image: np.ndarray
    masks: np.ndarray
    centre: np.ndarray
    size: np.ndarray


@dataclass(frozen=True)
class Sample:
    """One labelled photograph.

    `side` is +1 for a right eye, -1 for a left one and 0 when unsure. `consensus` is the teacher's soft cup
    mask for `patch`.
    """

    source: str
    path: Path
    validation: bool
    vcdr: float | None
    glaucoma: bool
    side: int
    patch: View
    whole: View | None
    consensus: np.ndarray | None = None


def _view(image: np.ndarray, masks: np.ndarray) -> View:
    x, y, width, height = cv2.boundingRect((masks[..., 0] > 127).astype(np.uint8))
    return View(image, masks, np.array([x + width / 2, y + height / 2]) - 0.5, np.array([width, height]))


def _cut(full: View, box: tuple[int, int, int, int], size: tuple[int, int]) -> View:
    image = np.asarray(Image.fromarray(full.image).crop(box).resize(size, Image.Resampling.BICUBIC))
    layers = [Image.fromarray(full.masks[..., layer]).crop(box) for layer in (0, 1)]
    return _view(
        image, np.dstack([np.asarray(layer.resize(size, Image.Resampling.BILINEAR)) for layer in layers])
    )


def _right_minus_left(view: View, offset: float, radius: float) -> float:
    """Return the green contrast of two spots beside the disc's centre, all in disc diameters."""
    y, x = (np.indices(view.image.shape[:2]) - view.centre[::-1, None, None]) / view.size.mean()
    right, left = (view.image[np.hypot(x - at, y) < radius, 1] for at in (offset, -offset))
    if not (right.size and left.size):
        return 0.0
    return float((right.mean() - left.mean()) / (right.mean() + left.mean() + 1))


def _side(patch: View, whole: View | None) -> int:
    """Label the eye from its anatomy: the macula and the disc's paler half both lie temporally."""
    pallor = _right_minus_left(patch, 0.25, 0.2)
    if whole is None:
        return -int(np.sign(pallor)) if abs(pallor) > 0.04 else 0
    off_centre = whole.centre[0] / whole.image.shape[1] - 0.5
    if abs(off_centre) > 0.17:
        return int(np.sign(off_centre))
    return -int(np.sign(pallor)) if pallor * _right_minus_left(whole, 2.2, 0.5) < 0 else 0


def _sample(folder: Path, row: dict[str, str], index: int) -> Sample:
    path = folder / "images" / row["image"]
    labels = np.asarray(Image.open(folder / "masks" / f"{path.stem}.png"))
    masks = np.dstack([labels > 0, labels == 2]).astype(np.uint8) * 255
    full = _view(np.asarray(Image.open(path).convert("RGB")), masks)
    side = round(full.size.mean() * PATCH_PX / PATCH_DISC_PX)
    left, top = (full.centre - side / 2).round().astype(int).tolist()
    patch = _cut(full, (left, top, left + side, top + side), (PATCH_PX, PATCH_PX))
    height, width = labels.shape
    whole = None
    if row["view"] == "whole":
        whole = _cut(full, (0, 0, width, height), (WHOLE_PX, round(WHOLE_PX * height / width)))
    vcdr = float(row["vcdr"]) if row["vcdr"] else None
    validation = index % VALIDATION_EVERY == VALIDATION_EVERY - 1
    return Sample(
        folder.name, path, validation, vcdr, row["glaucoma"] == "1", _side(patch, whole), patch, whole
    )


def load_samples(work: Path) -> list[Sample]:
    """Return every `train` row that has a disc, cached under `work`."""
    cache = work / "samples.joblib"
    if not cache.exists():
        samples = []
        for source in SETS:
            folder = shared_data() / "fundus" / source
            with (folder / "labels.csv").open(newline="") as file:
                rows = [row for row in csv.DictReader(file) if row["split"] == "train"]
            samples += [_sample(folder, row, index) for index, row in enumerate(rows)]
        work.mkdir(parents=True, exist_ok=True)
        joblib.dump(samples, cache)
    return joblib.load(cache)
