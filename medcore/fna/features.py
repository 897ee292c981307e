"""The 30 nuclear features: their order, their names in the wild, and what values are possible."""

import re
import unicodedata
from enum import IntEnum, StrEnum

import numpy as np
from numpy.typing import NDArray

from medcore.fna.arrays import Flags, Floats

CHARACTERISTICS = (
    "radius",
    "texture",
    "perimeter",
    "area",
    "smoothness",
    "compactness",
    "concavity",
    "concave points",
    "symmetry",
    "fractal dimension",
)
STATISTICS = ("mean", "se", "worst")
NAMES = tuple(f"{name.replace(' ', '_')}_{statistic}" for statistic in STATISTICS for name in CHARACTERISTICS)
LABELS = tuple(f"{name.capitalize()}, {word}" for word in ("mean", "SE", "worst") for name in CHARACTERISTICS)
COUNT = len(NAMES)

RADIUS, PERIMETER, AREA = 0, 2, 3
MEAN, SE, WORST = slice(0, 10), slice(10, 20), slice(20, 30)
LENGTH_POWER = np.tile([1, 0, 1, 2, 0, 0, 0, 0, 0, 0], 3)

# Texture is an SD of 8-bit grey levels and four shape measures are fractions; the rest are generous.
_CEILING = np.tile([2e3, 128, 2e4, 1e7, 1, 10, 10, 1, 1, 1], 3)
_MAY_BE_ZERO = np.tile([name.startswith("concav") for name in CHARACTERISTICS], 3)
# Perimeter / 2πr and area / πr². The public table spans 0.98-1.14 and 0.91-1.07 for the means, and
# 0.99-1.22 and 0.81-1.06 for the worst values, which may come from different nuclei.
_ROUNDNESS = {MEAN.start: ((0.9, 1.25), (0.8, 1.2)), WORST.start: ((0.9, 1.45), (0.6, 1.25))}
_OUTLINED_STRETCH = 2
_ROUNDING = 1.001


class Origin(StrEnum):
    """How a row was measured. A model scores only rows of the origin that it was trained on."""

    TABLE = "wisconsin"
    MICROGRAPH = "medcore-micrograph"


class Fault(IntEnum):
    """What is wrong with one value."""

    NONE = 0
    MISSING = 1
    NOT_POSITIVE = 2
    TOO_LARGE = 3
    NOT_ROUND = 4
    BELOW_MEAN = 5
    ABOVE_WORST = 6


def magnified(features: Floats, factor: float | Floats) -> Floats:
    """Return (n, 30) `features` as measured with lengths `factor` times larger (one factor, or one a row)."""
    return features * np.reshape(factor, (-1, 1)) ** LENGTH_POWER


@np.errstate(over="ignore")
def find_faults(features: Floats, outlined: Flags | bool = False) -> NDArray[np.int8]:
    """Return the `Fault` of each value in (n, 30) `features`, where NaN is a missing value.

    A zero usually stands for a missing value, so it passes only in concavity and in rows `outlined` in
    MedCore, whose nuclei may also be more drawn out than any in the public table.
    """
    faults = np.zeros(features.shape, np.int8)
    faults[np.isnan(features)] = Fault.MISSING
    zero_is_wrong = ~_MAY_BE_ZERO & ((LENGTH_POWER > 0) | ~np.reshape(outlined, (-1, 1)))
    faults[(features < 0) | ((features == 0) & zero_is_wrong)] = Fault.NOT_POSITIVE
    faults[features >= _CEILING] = Fault.TOO_LARGE
    values = np.where(faults, np.nan, features)
    stretch = np.where(outlined, _OUTLINED_STRETCH, 1)
    for start, (perimeter_range, area_range) in _ROUNDNESS.items():
        columns = start + np.array([RADIUS, PERIMETER, AREA])
        radius, perimeter, area = values[:, columns].T
        odd_perimeter = _outside(
            perimeter / (2 * np.pi * radius), perimeter_range[0], perimeter_range[1] * stretch
        )
        odd_area = _outside(area / radius / (np.pi * radius), area_range[0] / stretch, area_range[1])
        odd = np.column_stack(
            [odd_perimeter & odd_area, odd_perimeter & ~odd_area, odd_area & ~odd_perimeter]
        )
        faults[:, columns] = np.where(odd, Fault.NOT_ROUND, faults[:, columns])
    values[faults > 0] = np.nan
    below_mean = values[:, WORST] * _ROUNDING < values[:, MEAN]
    faults[:, WORST][below_mean] = Fault.BELOW_MEAN
    faults[:, SE][(values[:, SE] > values[:, WORST] * _ROUNDING) & ~below_mean] = Fault.ABOVE_WORST
    return faults


def _outside(values: Floats, low: Floats | float, high: Floats | float) -> Flags:
    return (values < low) | (values > high)


_CHARACTERISTIC_PATTERNS = (
    "radius|radii",
    "textur(?:e|a)?",
    "perim(?:eter|etre|etro)?",
    "area",
    "smoothness|smooth",
    "compact(?:ness)?",
    "concavity",
    "(?:n|num|number(?:of)?)?concav(?:e|ity)?(?:points?|pts?)|nconcave",
    "symmetry|symm?",
    "frac(?:tal)?(?:dim(?:ensions?)?)?",
)
_STATISTIC_PATTERNS = (
    "mean|m|avg|average",
    "se|sem|s|error|err|(?:standard|std|st|sd)(?:error|err|deviation|dev)|std|sd",
    "worst|w|extreme|largestworst|largest|max|maximum",
)
_ANY_STATISTIC = "|".join(_STATISTIC_PATTERNS)
_NAME = re.compile(
    f"x?(?P<before>{_ANY_STATISTIC}|)(?:of)?(?:cell)?(?:nuclear|nucleus|nuclei)?(?:"
    + "|".join(f"(?P<c{index}>{pattern})" for index, pattern in enumerate(_CHARACTERISTIC_PATTERNS))
    + f")(?P<after>{_ANY_STATISTIC}|[0-9]*)(?:value)?(?:(?:px|pixels?)2?)?"
)


def plain(text: str) -> str:
    """Return only the letters and digits of `text`, in lower case and without accents."""
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", text).casefold())


def parse_name(name: str) -> tuple[int, int | str] | None:
    """Return a column name's characteristic and statistic, or None if it names no characteristic.

    The statistic is an index into `STATISTICS`, or else the name's numeric suffix, which may be "".
    """
    match = _NAME.fullmatch(plain(name[:80]))
    if not match:
        return None
    characteristic = next(index for index in range(len(CHARACTERISTICS)) if match[f"c{index}"])
    qualifier = match["before"] + match["after"]
    for index, pattern in enumerate(_STATISTIC_PATTERNS):
        if re.fullmatch(pattern, qualifier):
            return characteristic, index
    return (characteristic, qualifier) if re.fullmatch("[0-9]*", qualifier) else None
