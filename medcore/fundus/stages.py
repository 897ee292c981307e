"""Pictures of each step that a method takes."""

import cv2
import numpy as np
from PIL import ImageColor
from skimage.segmentation import find_boundaries

from medcore import palette
from medcore.fundus import pipeline, superpixel
from medcore.fundus.inputs import INPUT_PX, Square
from medcore.fundus.overlay import paint
from medcore.fundus.result import Method
from medcore.fundus.superpixel.classify import Stage

SIDE = 384  # pixels
_SURE_LOGIT = 4.0  # a network's logit that is painted in full colour, as an SVM's margin of 1 is

Pictures = list[tuple[str, np.ndarray]]


def stage_pictures(pixels: np.ndarray, method: Method, scale: float = 1.0) -> Pictures:
    """Return captions and RGB pictures, four to a row; none if the method finds no disc.

    `scale` is the width of one of `pixels` in the full photograph's.
    """
    finding = pipeline.examine(pixels, scale)
    if isinstance(finding, str):
        return []
    if method is Method.NETWORK:
        reading, zoom = finding.reading, SIDE / INPUT_PX
        crop = _enlarged(reading.crop)
        return [
            ("Crop", crop),
            ("Disc map", _decision_map(reading.logits[0] / _SURE_LOGIT)),
            ("Cup map", _decision_map(reading.logits[1] / _SURE_LOGIT)),
            ("Outlines", paint(crop, reading.disc * zoom, reading.cup * zoom, 2)),
        ]
    stages = superpixel.segment(pixels, Square.around(finding.disc))
    cup = _superpixel_row("Cup", stages.cup_stage) if stages.cup_stage else []
    return _superpixel_row("Disc", stages.disc_stage) + cup


def _superpixel_row(name: str, stage: Stage) -> Pictures:
    crop, window = _enlarged(stage.crop), stage.window
    tiled = crop.copy()
    labels = cv2.resize(stage.labels.astype(np.uint16), (SIDE, SIDE), interpolation=cv2.INTER_NEAREST_EXACT)
    tiled[find_boundaries(labels, mode="outer")] = ImageColor.getrgb(palette.INK)
    ellipse = np.empty((0, 2)) if stage.ellipse is None else stage.ellipse
    ellipse = ((ellipse - (window.x, window.y)) / (window.width, window.height) + 0.5) * SIDE
    return [
        (f"{name}: crop", crop),
        (f"{name}: superpixels", tiled),
        (f"{name}: decision map", _decision_map(stage.decisions)),
        (f"{name}: ellipse", paint(crop, ellipse, [], 2) if name == "Disc" else paint(crop, [], ellipse, 2)),
    ]


def _decision_map(decisions: np.ndarray) -> np.ndarray:
    """Paint −1 (outside) blue, 0 white and +1 (inside) orange."""
    colours = np.array([ImageColor.getrgb(colour) for colour in (palette.BLUE, "white", palette.ORANGE)])
    values = _enlarged(decisions.astype(np.float32))
    return np.dstack([np.interp(values, (-1, 0, 1), channel) for channel in colours.T]).astype(np.uint8)


def _enlarged(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
