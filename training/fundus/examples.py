"""Random training examples for each network, drawn from the labelled samples."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from skimage import data
from sklearn.datasets import load_sample_images

from medcore.fundus.inputs import CROP_DIAMETERS, INPUT_PX
from training.fundus import optics
from training.fundus.samples import SCHOOLS, Sample, View

_Y, _X = ((np.indices((INPUT_PX, INPUT_PX)) + 0.5) / INPUT_PX - 0.5).astype(np.float32)
UNATTRIBUTED_CUP_WEIGHT = 0.3  # nobody knows who drew these cups, and they barely vary
UNDRAWN_CUP_WEIGHT = 0.5  # of the teacher's cup in a set where nobody drew any
OWN_CAMERA_SHARE = 0.3  # of examples, which keep their camera's look and their own experts' cup


class Example(NamedTuple):
    """A picture and its targets. A weight or side of 0 leaves that target out of the loss."""

    image: np.ndarray
    masks: np.ndarray
    cup_weight: float
    side: int
    fundus: bool = True
    school: int = 0


def _grid(rng: Generator, centre: np.ndarray, span: float) -> tuple[np.ndarray, np.ndarray, int]:
    """Return source coordinates for a turned, stretched and mirrored square, and -1 if mirrored."""
    mirror, upend = (1 if rng.random() < chance else -1 for chance in (0.5, 0.75))
    angle, stretch = rng.normal(0, 0.2), np.exp(rng.normal(0, 0.05))
    x, y = _X * float(span * mirror * stretch), _Y * float(span * upend / stretch)
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    return x * cos - y * sin + float(centre[0]), x * sin + y * cos + float(centre[1]), mirror


def _disc_radius(view: View, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    (centre_x, centre_y), (width, height) = view.centre.tolist(), view.size.tolist()
    return 2 * cv2.magnitude((x - centre_x) / width, (y - centre_y) / height)


def _resize_cup(rng: Generator, view: View, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Swell or shrink the cup while the disc's edge stays where it is."""
    left, top, width, height = cv2.boundingRect((view.masks[..., 1] > 127).view(np.uint8))
    inside = np.maximum(1 - _disc_radius(view, x, y), 0)
    amount = rng.uniform(-0.75, 0) if rng.random() < 0.5 else rng.uniform(0, 0.9)
    x = x + (x - left - width / 2) * inside * (amount * rng.uniform(0.6, 1))
    return x, y + (y - top - height / 2) * inside * amount


def _resample(view: View, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    image, masks = (cv2.remap(layer, x, y, cv2.INTER_LINEAR) for layer in (view.image, view.masks))
    return image.astype(np.float32) / 255, masks


def _diseased(rng: Generator, image: np.ndarray, masks: np.ndarray, radius: np.ndarray) -> np.ndarray:
    outside = 1 - masks[..., 0].astype(np.float32) / 255
    if rng.random() < 0.2:
        image = optics.tessellate(rng, image, outside)
    if rng.random() < 0.25:
        reach = 1 + rng.uniform(0, 0.45) + rng.uniform(0.1, 0.3) * optics.texture(rng, INPUT_PX, 24)
        image = optics.atrophy(rng, image, np.clip((reach - radius) * 15, 0, 1) * outside)
    return image


def _photograph(rng: Generator, clean: np.ndarray, image: np.ndarray, blur_px: float) -> np.ndarray:
    """Pass `image` through a camera, keeping black what is black in `clean`."""
    lit = (clean[..., 0] + clean[..., 1] > 0.03).astype(np.uint8)
    return optics.camera(rng, image, lit, blur_px)


def _discless(rng: Generator, view: View) -> Example:
    """A part of the retina away from the disc, often with something bright in it."""
    centre = rng.uniform(0.12, 0.88, 2) * view.image.shape[1::-1]
    distance = float(np.abs(centre - view.centre).max())
    if distance < 1.3 * view.size.mean():
        return _discless(rng, view)
    x, y, _ = _grid(rng, centre, rng.uniform(1, 2) * (distance - 0.7 * view.size.mean()) ** 0.5 * 8)
    clean, masks = _resample(view, x, y)
    zone = np.clip((0.3 + 0.05 * optics.texture(rng, INPUT_PX, 12) - np.hypot(_X, _Y)) * 30, 0, 1)
    image = optics.atrophy(rng, clean, zone) if rng.random() < 0.5 else clean
    return Example(_photograph(rng, clean, image, 1.5), masks, float(not masks.any()), 0)


def _unframed(view: View) -> View:
    """Mirror a crop into its black margin, which would otherwise give away whose cups these are."""
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(view.image[..., 0]))
    bottom, right = len(view.image) - top - height, len(view.image) - left - width
    inner = view.image[top + 3 : top + height - 3, left + 3 : left + width - 3]
    image = cv2.copyMakeBorder(inner, top + 3, bottom + 3, left + 3, right + 3, cv2.BORDER_REFLECT)
    return View(image, view.masks, view.centre, view.size)


def _another_camera(rng: Generator, clean: np.ndarray, masks: np.ndarray, radius: np.ndarray) -> np.ndarray:
    image = _diseased(rng, clean, masks, radius)
    if rng.random() < 0.3:
        image = optics.tone_map(rng, image)
    if rng.random() < 0.08:
        image = optics.spot(rng, image)
    return _photograph(rng, clean, image, 2.2)


def _own_camera(rng: Generator, clean: np.ndarray) -> np.ndarray:
    resampled = cv2.GaussianBlur(clean, (0, 0), rng.uniform(0.1, 0.7))
    return cv2.convertScaleAbs(resampled, alpha=255 * rng.uniform(0.8, 1.1))


def outliner_example(rng: Generator, sample: Sample) -> Example:
    """Return the disc as the outliner will meet it: roughly centred, and usually on some other camera."""
    school = SCHOOLS.get(sample.source, 0)
    if sample.whole is not None and rng.random() < 0.06:
        return _discless(rng, sample.whole)._replace(school=school)
    view, diameter = sample.patch, sample.patch.size.mean()
    own_camera, drawn = rng.random() < OWN_CAMERA_SHARE, sample.vcdr is not None
    weight = UNATTRIBUTED_CUP_WEIGHT if sample.source == "unattributed" else float(drawn)
    if sample.consensus is not None and not (own_camera and drawn):
        view = replace(view, masks=np.dstack([view.masks[..., 0], sample.consensus]))
        weight = 1.0 if drawn else UNDRAWN_CUP_WEIGHT
    if sample.whole is None and rng.random() < 0.85:
        view = _unframed(view)
    slack = 0.16 if rng.random() < 0.25 else 0.06
    span = diameter * CROP_DIAMETERS * np.exp(rng.normal(0, slack * 1.2))
    x, y, mirror = _grid(rng, view.centre + rng.normal(0, slack * 0.6, 2) * diameter, span)
    if weight and view.masks[..., 1].max() > 127 and rng.random() < 0.6:
        x, y = _resize_cup(rng, view, x, y)
    clean, masks = _resample(view, x, y)
    radius = _disc_radius(view, x, y)
    picture = _own_camera(rng, clean) if own_camera else _another_camera(rng, clean, masks, radius)
    if rng.random() < 0.3:
        left, top, width, height = cv2.boundingRect(np.ascontiguousarray(masks[..., 0]))
        gaps = rng.integers(2, 30, 4)
        picture[: max(top - gaps[0], 0)] = picture[top + height + gaps[1] :] = 0
        picture[:, : max(left - gaps[2], 0)] = picture[:, left + width + gaps[3] :] = 0
    return Example(picture, masks, weight, sample.side * mirror, school=school)


@cache
def _other_pictures() -> list[np.ndarray]:
    """Pictures that are not a fundus. The tests use other ones: the cat, the coffee and the rocket."""
    colour = [data.astronaut(), data.immunohistochemistry(), data.hubble_deep_field(), data.colorwheel()]
    grey = [data.camera(), data.moon(), data.coins(), data.page(), data.brick(), data.grass(), data.cell()]
    pictures = [*colour, *load_sample_images().images, *(np.dstack([picture] * 3) for picture in grey)]
    return [cv2.resize(picture, (384, 384), interpolation=cv2.INTER_AREA) for picture in pictures]


def _not_a_fundus(rng: Generator) -> np.ndarray:
    """Return another subject or plain shading, often tinted like a retina."""
    if rng.random() < 0.75:
        source = _other_pictures()[rng.integers(len(_other_pictures()))]
        x, y, _ = _grid(rng, rng.uniform(100, 284, 2), rng.uniform(60, 380))
        image = cv2.remap(source, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT) / np.float32(255)
    else:
        shading = 0.6 + rng.uniform(0, 0.15) * optics.texture(rng, INPUT_PX, int(rng.choice([0, 2, 6, 24])))
        image = cv2.merge([shading] * 3)
    if rng.random() < 0.6:
        image = (0.3 + 0.7 * image) * rng.uniform([0.7, 0.25, 0.05], [1, 0.7, 0.5]).astype(np.float32)
    return image


def _locator_view(rng: Generator, sample: Sample) -> tuple[View, np.ndarray, float]:
    """Choose a whole field, a narrower one or a tight crop: the view, its centre and its span."""
    kind = rng.random()
    if sample.whole is None or kind < 0.1:
        span = rng.uniform(1.05, 1.6 if sample.whole is None else 2.3) * sample.patch.size.mean()
        spare = span - sample.patch.size.mean()
        return sample.patch, sample.patch.centre + rng.normal(0, 0.15, 2) * spare, span
    view, frame = sample.whole, np.array(sample.whole.image.shape[1::-1])
    if kind < 0.45:
        span = rng.uniform(2.2, 6.5) * view.size.mean()
        return view, view.centre + rng.normal(0, 0.14, 2) * span, span
    return view, frame / 2 + rng.normal(0, 0.04, 2) * frame, frame.max() * rng.uniform(0.8, 1.2)


def locator_example(rng: Generator, sample: Sample) -> Example:
    """Return a photograph as the locator will meet it, or now and then something else."""
    kind = rng.random()
    if kind < 0.04 and sample.whole is not None:
        return _discless(rng, sample.whole)._replace(cup_weight=0.0)
    view, centre, span = _locator_view(rng, sample)
    x, y, mirror = _grid(rng, centre, span)
    if span > 1.6 * INPUT_PX:
        view = View(cv2.blur(view.image, (3, 3)), view.masks, view.centre, view.size)
    clean, masks = _resample(view, x, y)
    fundus = kind < 0.9
    if fundus:
        image = _diseased(rng, clean, masks, _disc_radius(view, x, y))
    else:
        clean = image = _not_a_fundus(rng)
        masks = np.zeros_like(masks)
    field = 2 * cv2.magnitude(_X + rng.normal(0, 0.02), _Y + rng.normal(0, 0.02))
    if view is not sample.patch and rng.random() < 0.35:
        image = optics.flare(rng, image, field)
    for _ in range(rng.poisson(0.7)):
        image = optics.spot(rng, image)
    picture = _photograph(rng, clean, image, 1.2)
    if view is not sample.patch and rng.random() < 0.4:
        picture[field > 1] = masks[field > 1] = 0
    if rng.random() < 0.2:
        bar = int(rng.integers(4, 24))
        picture[:bar] = picture[-bar:] = masks[:bar] = masks[-bar:] = 0
    if rng.random() < 0.15:
        corner = (int(rng.integers(0, 110)), int(rng.choice([8, 16, 148, 156])))
        cv2.putText(picture, f"ID {rng.integers(10**7)}", corner, 0, rng.uniform(0.15, 0.35), (255, 255, 255))
    return Example(picture, masks, 0.0, sample.side * mirror * fundus, fundus)
