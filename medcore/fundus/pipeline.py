"""From a photograph's pixels to a checked result."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from medcore.errors import InputError
from medcore.fundus import network, quality
from medcore.fundus.inputs import Square, blacken_border
from medcore.fundus.network import WEIGHTS, Reading
from medcore.fundus.result import Eye, EyeResult, Method

CALIBRATION = WEIGHTS / "calibration.json"
MIN_REACH = 0.05  # CDR; two experts differ by about this much on average
SURE_OF_EYE = 1.0  # mean logit of the two networks


@dataclass(frozen=True)
class Finding:
    """A disc that passed every gate, and the eye that the anatomy suggests."""

    reading: Reading
    signs: quality.Signs
    eye: Eye | None

    @property
    def disc(self) -> np.ndarray:
        """The disc's outline in the pixels analysed."""
        return self.reading.square.to_photograph(self.reading.disc)

    @property
    def cup(self) -> np.ndarray:
        """The cup's outline in the pixels analysed."""
        return self.reading.square.to_photograph(self.reading.cup)


def examine(pixels: np.ndarray, scale: float = 1.0, weights: Path = WEIGHTS) -> Finding | str:
    """Return the network's finding, or the reason why there is none.

    `scale` is the width of one of `pixels` in the full photograph's.
    """
    if min(pixels.shape[:2]) * scale < quality.MIN_SIDE_PX:
        return quality.TOO_SMALL
    pixels = blacken_border(pixels)
    sighting = network.locate(pixels, weights)
    if fault := quality.photograph_fault(sighting):
        return fault
    for candidate in sighting.discs:
        if reading := network.outline(pixels, candidate, weights):
            # Only an empty place passes the turn on: the runner-up to a bad disc is not a disc.
            signs = quality.measure_signs(reading, scale)
            right_eye = (sighting.right_eye + reading.right_eye) / 2
            eye = None if abs(right_eye) < SURE_OF_EYE else Eye.OD if right_eye > 0 else Eye.OS
            return quality.outline_fault(signs) or Finding(reading, signs, eye)
    return quality.NO_DISC


@cache
def _calibration() -> dict[str, dict[str, float]]:
    return json.loads(CALIBRATION.read_text())


def _interval(method: Method, vcdr: float, cup_doubt: float) -> tuple[float, float]:
    fitted = _calibration()[method]
    reach = max(fitted["base"] + fitted["per_doubt"] * cup_doubt, MIN_REACH)
    return round(max(vcdr - reach, 0.0), 4), round(min(vcdr + reach, 1.0), 4)


def superpixel_outlines(pixels: np.ndarray, finding: Finding) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the paper's disc and cup at the network's disc, or None if they are not on that disc."""
    from medcore.fundus import superpixel

    place = Square.around(finding.disc)
    stages = superpixel.segment(pixels, place)
    if stages.disc is None or stages.cup is None:
        return None
    astray = np.abs(np.subtract(Square.around(stages.disc), place)).max() / place.side
    return None if astray > quality.MAX_ASTRAY else (stages.disc, stages.cup)


def analyse(
    image: np.ndarray, method: Method | str = Method.NETWORK, *, size: tuple[int, int] | None = None
) -> EyeResult:
    """Outline the disc and cup in a fundus photograph, and measure them.

    Parameters
    ----------
    image : (H, W, 3) ndarray of uint8
        Upright RGB: a whole photograph or a crop round the disc.
    method : {"network", "superpixel"}
        What draws the outlines. The network finds the disc and judges the photograph for both.
    size : (int, int), optional
        Width and height of the full photograph, if `image` is a reduced copy of it.

    Returns
    -------
    EyeResult
        Outlines in the full photograph's pixels, or the reason why it is ungradable.

    Raises
    ------
    InputError
        If `image` is not an 8-bit RGB array, or `method` is neither of the two.
    """
    if method not in (Method.NETWORK, Method.SUPERPIXEL):
        raise InputError(f"There is no method called {method!r}. Choose network or superpixel.")
    method, pixels = Method(method), np.ascontiguousarray(image)
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
        raise InputError(f"Expected an (H, W, 3) uint8 RGB array, received {pixels.shape} {pixels.dtype}.")
    size = size or (pixels.shape[1], pixels.shape[0])
    scale = np.divide(size, pixels.shape[1::-1])
    finding = examine(pixels, float(scale.mean()))
    if isinstance(finding, str):
        return EyeResult.ungradable(size, method, finding)
    outlines = (
        (finding.disc, finding.cup) if method is Method.NETWORK else superpixel_outlines(pixels, finding)
    )
    if outlines is None:
        return EyeResult.ungradable(size, method, quality.IMPLAUSIBLE)
    result = EyeResult.from_outlines(size, method, outlines[0] * scale, outlines[1] * scale)
    interval = _interval(method, result.vcdr or 0.0, finding.signs.cup_doubt)
    return replace(result, vcdr_interval=interval, eye=finding.eye)


@cache
def model_version(method: Method | str = Method.NETWORK) -> str:
    """Return a name for `method` that changes whenever its weights or calibration do."""
    files = [*WEIGHTS.glob("*.onnx"), CALIBRATION] if method == Method.NETWORK else list(WEIGHTS.iterdir())
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files)))
    return f"{method}-{digest.hexdigest()[:10]}"
