"""Print the evidence behind the limits in `medcore.fundus.quality`, from `train` rows alone.

First the range of each sign on photographs that people could outline; then, as validation photographs
are spoiled by degrees, how far the CDR moves with the gates open, and how many the gates let through.
"""

import argparse
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from medcore.fundus import WORKING_SIDE, network, quality
from medcore.fundus.inputs import Square
from medcore.fundus.pipeline import Finding, examine
from medcore.intake.image import read_image_file
from training.fundus import alterations
from training.fundus.samples import WORK, Sample, load_samples

Degrees = tuple[str, Callable[[np.ndarray, Square, float], np.ndarray], tuple[float, ...]]
SPOILERS: dict[str, Degrees] = {
    "blur": ("sharpness", alterations.blurred, (0.01, 0.02, 0.03, 0.04, 0.06)),
    "dark": ("brightness", alterations.dimmed, (30, 20, 14, 10, 7)),
    "bright": ("washed_out", alterations.dimmed, (220, 260, 320, 400)),
    "small": (
        "diameter",
        lambda pixels, disc, px: alterations.resized(pixels, px / disc.side),
        (48, 36, 28, 20),
    ),
    "cut": ("cut_off", alterations.cut, (-0.1, 0.05, 0.12, 0.25)),
}


def _read(pixels: np.ndarray) -> network.Reading | None:
    return next(filter(None, (network.outline(pixels, disc) for disc in network.locate(pixels).discs)), None)


def _vcdr(reading: network.Reading) -> float:
    return float(np.ptp(reading.cup[:, 1]) / np.ptp(reading.disc[:, 1])) if len(reading.cup) else 0.0


def _clean_signs(samples: list[Sample]) -> pd.DataFrame:
    rows = []
    for sample in samples:
        photo = read_image_file(sample.path, min_side=WORKING_SIDE)
        if reading := _read(photo.pixels):
            rows.append(asdict(quality.measure_signs(reading, photo.size[0] / photo.pixels.shape[1])))
    return pd.DataFrame(rows).quantile([0, 0.005, 0.02, 0.5, 0.98, 0.995, 1]).T


def _spoiled(samples: list[Sample]) -> pd.DataFrame:
    rows = []
    for sample in samples:
        x, y = sample.patch.centre + 0.5
        pixels, disc = sample.patch.image, Square(x, y, sample.patch.size.mean())
        if (clean := _read(pixels)) is None:
            continue
        for name, (sign, spoil, degrees) in SPOILERS.items():
            for degree in degrees:
                spoiled = spoil(pixels, disc, degree)
                row = {"spoiler": name, "degree": degree, "graded": isinstance(examine(spoiled), Finding)}
                if reading := _read(spoiled):
                    moved = abs(_vcdr(reading) - _vcdr(clean))
                    row |= {"sign": getattr(quality.measure_signs(reading), sign), "CDR moved": moved}
                rows.append(row)
    return pd.DataFrame(rows).groupby(["spoiler", "degree"]).mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=WORK)
    cv2.setNumThreads(1)
    train = load_samples(parser.parse_args().work)
    print(_clean_signs(train).round(3).to_string())
    print(_spoiled([s for s in train if s.validation and s.vcdr is not None][::2]).round(3).to_string())
