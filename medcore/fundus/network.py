"""The two-stage network: one finds the disc, the other outlines disc and cup round it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from medcore.fundus.geometry import trace
from medcore.fundus.inputs import CROP_DIAMETERS, INPUT_PX, Square, find_field, window

WEIGHTS = Path(__file__).parent / "weights"
MAX_CANDIDATES = 2
MAX_RECENTRINGS = 4
SETTLED = 0.1  # disc diameters; a crop that moves less than this is centred


@dataclass(frozen=True)
class Sighting:
    """The locator's answer: likely discs, best first, and logits for "a right eye" and "a fundus"."""

    discs: list[Square]
    right_eye: float
    fundus: float
    overview: np.ndarray


@dataclass(frozen=True)
class Reading:
    """The outliner's answer for one disc.

    Attributes
    ----------
    square : Square
        The part of the photograph that `crop` shows.
    crop : (INPUT_PX, INPUT_PX, 3) ndarray of uint8
    views : (4, 2, INPUT_PX, INPUT_PX) ndarray
        Disc and cup logits from the crop's four reflections, laid back over it.
    logits : (2, INPUT_PX, INPUT_PX) ndarray
        Their mean.
    disc, cup : (n, 2) ndarray
        Outlines in the pixels of `crop`; `cup` may be empty.
    right_eye : float
        Logit for "a right eye".
    """

    square: Square
    crop: np.ndarray
    views: np.ndarray
    logits: np.ndarray
    disc: np.ndarray
    cup: np.ndarray
    right_eye: float


@cache
def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # batches run a photograph a core
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _run(model: Path, picture: np.ndarray) -> list[np.ndarray]:
    return _session(model).run(None, {"images": picture[None]})


def _both_ways(model: Path, picture: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Run `model` on a picture and its mirror image: both sets of maps, and the two label logits."""
    maps, labels = _run(model, picture)
    mirror_maps, mirror_labels = _run(model, cv2.flip(picture, 1))
    right_eye, fundus = (labels[0] + mirror_labels[0] * (-1, 1)) / 2
    return np.concatenate([maps, mirror_maps[..., ::-1]]), float(right_eye), float(fundus)


def _enlarge(logits: np.ndarray) -> np.ndarray:
    return cv2.resize(np.ascontiguousarray(logits), (INPUT_PX, INPUT_PX))


def _regions(logits: np.ndarray, square: Square, level: float) -> list[Square]:
    """Return the squares round the regions above `level`, strongest first."""
    fine = _enlarge(logits)
    contours, _ = cv2.findContours((fine > level).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = [box for box in map(cv2.boundingRect, contours) if min(box[2:]) > 3]
    boxes.sort(key=lambda b: -np.maximum(fine[b[1] : b[1] + b[3], b[0] : b[0] + b[2]] - level, 0).sum())
    return [Square.around(square.to_photograph(np.array([(x, y), (x + w, y + h)]))) for x, y, w, h in boxes]


def locate(pixels: np.ndarray, weights: Path = WEIGHTS) -> Sighting:
    """Look for the disc in a whole photograph or a crop, (H, W, 3) uint8 RGB."""
    field = find_field(pixels)
    overview = window(pixels, field)
    maps, right_eye, fundus = _both_ways(weights / "locator.onnx", overview)
    logits = maps[:, 0].mean(axis=0)
    # A faint sighting is still worth the outliner's closer look.
    level = float(np.clip(logits.max() - 2.5, -4, 0))
    return Sighting(_regions(logits, field, level)[:MAX_CANDIDATES], right_eye, fundus, overview)


def outline(pixels: np.ndarray, disc: Square, weights: Path = WEIGHTS) -> Reading | None:
    """Outline the disc and cup near `disc`, or return None if there is no disc there."""
    model = weights / "outliner.onnx"
    # Centring on the outliner's own disc makes the answer independent of the locator's framing.
    for _ in range(MAX_RECENTRINGS):
        square = disc.scaled(CROP_DIAMETERS)
        found = _regions(_run(model, window(pixels, square))[0][0, 0], square, 0)
        if not found:
            return None
        moved, disc = np.abs(np.subtract(found[0], disc)).max() / disc.side, found[0]
        if moved < SETTLED:
            break
    square = disc.scaled(CROP_DIAMETERS)
    crop = window(pixels, square)
    upright, upright_eye, _ = _both_ways(model, crop)
    upended, upended_eye, _ = _both_ways(model, cv2.flip(crop, 0))
    views = np.array([[_enlarge(layer) for layer in view] for view in (*upright, *upended[..., ::-1, :])])
    logits = views.mean(axis=0)
    disc_outline, cup_outline = trace(logits[0], 0), trace(logits.min(axis=0), 0)
    if disc_outline is None:
        return None
    cup = np.empty((0, 2)) if cup_outline is None else cup_outline
    return Reading(square, crop, views, logits, disc_outline, cup, (upright_eye + upended_eye) / 2)
