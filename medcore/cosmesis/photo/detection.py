"""Proposing every landmark of a frontal photograph, and retracing one contour."""

from dataclasses import dataclass, replace

import numpy as np

from medcore.cosmesis.landmarks import Landmarks, as_points
from medcore.cosmesis.photo import fold, search, shape, spots
from medcore.cosmesis.photo.pixels import Floats, Image, View, check_image

CANDIDATES = 6
DEBUG = {}


@dataclass(frozen=True)
class Proposal:
    landmarks: Landmarks | None
    sure: bool
    notes: tuple[str, ...]


def _fit(image, contours, reaches, margin=50):
    px_per_mm = np.ptp(contours[..., 0]) / shape.WIDTH_MM
    view = View.of(image, px_per_mm, contours.reshape(-1, 2), margin * px_per_mm)
    start = view.to_view(contours)
    surface = fold.Surface.of(view, start)
    return surface, fold.follow(surface, shape.prior(start), start, shape.CONTOURS, reaches)


def _score(trace):
    return trace.clarity


def propose(image: Image) -> Proposal:
    check_image(image)
    overview = View.of(image, max(1, max(image.shape) / 1000))
    small = overview.pixels.round().astype(np.uint8)
    fits = [_fit(small, c, (24, 12)) for c in search.candidates(small, CANDIDATES)]
    surface, trace = max(fits, key=lambda fit: _score(fit[1]).prod())
    surface, trace = _fit(small, surface.view.to_photo(trace.belief.points[shape.CONTOURS]), (20, 10, 5), 200)
    belief = trace.belief
    nipples = [spots.find_nipple(surface, belief, side) for side in range(2)]
    notch = spots.find_notch(surface, belief)
    if notch.clarity > 0.015:
        belief = belief.given_points([0], notch.point, 2)
    points = belief.points.copy()
    points[shape.NIPPLES] = [n.point for n in nipples]
    down = points[shape.CONTOURS[:, 12]].mean(axis=0) - points[0]
    mark = spots.find_mark(surface, points[0] + 255 * down / np.hypot(*down), (25, 75))
    DEBUG.update(
        sup=_score(trace).min(), nip=min(n.clarity for n in nipples), nc=notch.clarity, mk=mark.clarity
    )
    landmarks = shape.as_landmarks(points)
    if mark.clarity > 0.15:
        landmarks = replace(landmarks, mark=tuple(mark.point))
    return Proposal(
        landmarks.mapped(lambda p: overview.to_photo(surface.view.to_photo(p))),
        bool(DEBUG["sup"] > 0.3 and DEBUG["nip"] > 0.5),
        (),
    )
