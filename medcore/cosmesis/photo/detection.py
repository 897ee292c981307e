"""Proposing every landmark of a frontal photograph."""

from dataclasses import dataclass, replace

import numpy as np

from medcore.cosmesis.landmarks import Breast, Landmarks, as_points, contour_curve
from medcore.cosmesis.photo import fold, search, shape
from medcore.cosmesis.photo.armpits import find_armpit
from medcore.cosmesis.photo.fold import Pass
from medcore.cosmesis.photo.midline import find_mark, find_notch, given_neck
from medcore.cosmesis.photo.nipples import Nipple, find_nipple
from medcore.cosmesis.photo.pixels import Floats, Image, View, as_point, check_image, in_frame, sample
from medcore.cosmesis.photo.surface import Surface, interior

OVERVIEW_PX = 1200  # longest side; finer detail adds nothing at one pixel a millimetre
MAX_ASPECT = 3  # a longer strip cannot hold a torso at a size that is searched
CANDIDATES = 8
ROUGH = (Pass(24, 0.2, underside_only=True), Pass(14, 0.2, underside_only=True))
WIDE = (Pass(12, 0.3, underside_only=True), Pass(18))
FINE = (Pass(10, fold.TRUST_OUTLINE), Pass(5, fold.TRUST_OUTLINE))
LANDMARK_SD_MM = 3
NOTCH_SLACK_MM = (4, 22)  # the undersides of the breasts say less about the notch than a Gaussian believes

# Bars for being sure, on the 0–1 scales of `_rough_fit`, `fold.Trace.support` and `Nipple.clarity`.
MIN_TORSO = 0.28
MIN_FOLD = 0.3
SURE_NIPPLE = 0.36
LOWEST_PART_MM = 10
MIN_SKIN_REDNESS = 0.02  # log of red over green

NOTCH_UNSEEN = "The sternal notch was placed from the shape of the body, and may be 2 cm out. Check it."
NO_TORSO = "No frontal view of two breasts was recognised in this picture."


@dataclass(frozen=True)
class Proposal:
    """Landmarks for the clinician to check.

    Attributes
    ----------
    landmarks : Landmarks or None
        The best guess, or None if the picture shows no torso. A nipple or a mark that was not seen is None.
    sure : bool
        False if the clinician should place the landmarks instead.
    notes : tuple of str
        Why it is unsure, and what needs a closer look.
    """

    landmarks: Landmarks | None
    sure: bool
    notes: tuple[str, ...]


def propose(image: Image) -> Proposal:
    """Find the sternal notch, the nipples, both contours and any scale mark.

    Parameters
    ----------
    image : ndarray of shape (h, w, 3), uint8
        An upright sRGB photograph from the front. The breasts together must span a quarter of its width.
    """
    check_image(image)
    if max(image.shape[:2]) > MAX_ASPECT * min(image.shape[:2]):
        return Proposal(None, False, (NO_TORSO,))
    overview = View.of(image, max(1, max(image.shape) / OVERVIEW_PX))
    reduced = overview.pixels.round().astype(np.uint8)
    rough = [_rough_fit(reduced, contours) for contours in search.candidates(reduced, CANDIDATES)]
    likeness, contours = max(rough, key=lambda fit: fit[0])
    if likeness < MIN_TORSO:
        return Proposal(None, False, (NO_TORSO,))

    view = View.nominal(reduced, contours, shape.px_per_mm(contours), margin_mm=200)
    proposal = _refine(Surface.of(view, view.to_view(contours)), view.to_view(contours))
    landmarks = proposal.landmarks and proposal.landmarks.mapped(
        lambda p: overview.to_photo(view.to_photo(p))
    )
    return replace(proposal, landmarks=landmarks)


def _rough_fit(image: Image, contours: Floats) -> tuple[float, Floats]:
    view = View.nominal(image, contours, shape.px_per_mm(contours), margin_mm=45)
    start = view.to_view(contours)
    surface = Surface.of(view, start)
    trace = fold.follow(surface, shape.prior(start), start, shape.CONTOURS, ROUGH)
    fitted = trace.belief.points[shape.CONTOURS]
    underside = np.average(trace.support, axis=1, weights=fold.UNDERSIDE)
    likeness = np.sqrt(underside.prod()) * sample(surface.skin, interior(fitted)).mean() ** 2
    if surface.skin_colour[1] < MIN_SKIN_REDNESS:
        likeness *= 0.7  # a grey wall, unless the photograph itself is grey
    return float(likeness), view.to_photo(fitted)


def _refine(surface: Surface, contours: Floats) -> Proposal:
    def fit(prior: shape.Belief, start: shape.Belief, passes: tuple[Pass, ...]) -> fold.Trace:
        return fold.follow(surface, prior, start.points[shape.CONTOURS], shape.CONTOURS, passes)

    # Each landmark that is found goes into the prior, and so steadies the search for the next.
    prior = shape.prior(contours)
    belief = fold.follow(surface, prior, contours, shape.CONTOURS, WIDE).belief
    for side, index in enumerate(shape.NIPPLES):
        if nipple := find_nipple(surface, belief, side):
            surface = surface.with_areola(nipple.point, nipple.radius)
            prior = prior.given_points([index], nipple.point, LANDMARK_SD_MM)
    belief = given_neck(surface, belief.loosened(shape.NOTCH, NOTCH_SLACK_MM))
    notch = find_notch(surface, belief)
    if notch is None:
        prior = given_neck(surface, prior)
    else:
        prior = prior.given_points([shape.NOTCH], notch, LANDMARK_SD_MM)

    belief = fit(prior, belief, WIDE).belief
    for indices in shape.CONTOURS:
        armpit = find_armpit(surface, belief.points[indices])
        if armpit is not None and belief.surprise(indices[0], armpit, slack=5) < shape.IMPLAUSIBLE:
            prior = prior.given_points(indices[:1], armpit, LANDMARK_SD_MM)
    trace = fit(prior, belief, FINE)

    points = trace.belief.points.copy()
    if notch is not None:
        points[shape.NOTCH] = notch
    nipples = [find_nipple(surface, trace.belief, side) for side in range(2)]
    right, left = (
        Breast(as_points(points[indices]), as_point(nipple.point) if nipple else None)
        for indices, nipple in zip(shape.CONTOURS, nipples, strict=True)
    )
    mark = find_mark(surface, points)
    landmarks = Landmarks(
        as_point(points[shape.NOTCH]), right, left, None if mark is None else as_point(mark)
    )
    doubts = _doubts(surface, trace, nipples)
    return Proposal(landmarks, not doubts, (*doubts, *([NOTCH_UNSEEN] if notch is None else [])))


def _doubts(surface: Surface, trace: fold.Trace, nipples: list[Nipple | None]) -> list[str]:
    doubts = []
    points = trace.belief.points
    curves = contour_curve(points[shape.CONTOURS], fold.STATIONS_PER_SEGMENT)
    for name, curve, support, nipple in zip(("right", "left"), curves, trace.support, nipples, strict=True):
        lowest = curve[:, 1] > curve[:, 1].max() - LOWEST_PART_MM
        if min(np.average(support, weights=fold.UNDERSIDE), support[lowest].mean()) < MIN_FOLD:
            doubts.append(f"The fold under the patient's {name} breast could not be followed.")
        if nipple is None:
            doubts.append(f"The patient's {name} nipple was not found.")
        elif nipple.clarity < SURE_NIPPLE:
            doubts.append(f"The patient's {name} nipple is indistinct.")
    if not in_frame(
        surface.skin.shape, np.vstack([points[shape.NOTCH], *curves[:, fold.UNDERSIDE == 1]])
    ).all():
        doubts.append("The sternal notch or part of a breast seems to lie outside the picture.")
    return doubts
