"""Retracing one contour along the skin fold between two given ends."""

from collections.abc import Sequence

import numpy as np

from medcore.cosmesis.landmarks import CONTOUR_POINTS, Point, as_points, contour_curve, resample_contour
from medcore.cosmesis.photo import fold, shape
from medcore.cosmesis.photo.pixels import Floats, Image, View, check_image, check_points
from medcore.cosmesis.photo.surface import Surface
from medcore.errors import InputError

DEPTHS = (0.45, 0.6, 0.75, 0.9, 1.05, 1.2, 1.4)  # of the guesses, relative to a typical breast's
WIDE = (fold.Pass(28, 0.3), fold.Pass(14, 0.3))
FINE = (fold.Pass(12, fold.TRUST_OUTLINE), fold.Pass(5, fold.TRUST_OUTLINE))
MIN_GAP_PX = 10
PREFER_PREVIOUS = 1.15  # another route must follow a clearly better fold to replace the one in place


def retrace(
    image: Image, lateral: Point, medial: Point, previous: Sequence[Point] | None = None
) -> tuple[Point, ...]:
    """Return a contour of 17 points that follows the fold under the breast from `lateral` to `medial`.

    Parameters
    ----------
    image : ndarray of shape (h, w, 3), uint8
        An upright sRGB photograph.
    lateral, medial : (x, y)
        The contour's ends in the pixels of `image`. They are returned unchanged.
    previous : sequence of (x, y), optional
        The contour before an end was moved. Where no fold shows, the new one keeps to its course.

    Raises
    ------
    InputError
        If the ends are not side by side on the photograph.
    """
    check_image(image)
    ends = np.array([lateral, medial], float)
    check_points(image, ends, "The contour's ends")
    if np.ptp(ends[:, 0]) < MIN_GAP_PX:
        raise InputError(
            "The contour's ends are too close together. Put one at the armpit and one on the sternum."
        )

    guesses = _typical_between(ends)
    span = 2.15 * np.ptp(ends[:, 0])
    if previous is not None:
        guesses = np.concatenate([[_moved(previous, ends)], guesses])
        span = max(span, 2 * np.ptp(guesses[0, :, 0]))
    view = View.nominal(image, guesses, span / shape.WIDTH_MM, margin_mm=60)
    guesses = view.to_view(guesses)
    surface = Surface.of(view, guesses[:3])

    traces = [_follow(surface, guess, WIDE) for guess in guesses]
    scores = np.array([trace.clarity[0] for trace in traces])
    if previous is not None:
        scores[0] = PREFER_PREVIOUS * scores[0] + 0.05
    best = _follow(surface, traces[scores.argmax()].belief.points, FINE)
    points = resample_contour(view.to_photo(contour_curve(best.belief.points)))
    return as_points([ends[0], *points[1:-1], ends[1]])


def _follow(surface: Surface, guess: Floats, passes: tuple[fold.Pass, ...]) -> fold.Trace:
    guess = np.array(resample_contour(contour_curve(guess)))
    freedom = shape.bending(sd=15, reach=4) + shape.bending(sd=3, reach=1.2)
    prior = shape.Belief(guess, freedom).given_points([0, -1], guess[[0, -1]], sd=0.01)
    return fold.follow(surface, prior, guess[None], np.arange(CONTOUR_POINTS)[None], passes)


def _typical_between(ends: Floats) -> Floats:
    typical = shape.templates().mean(axis=0)
    typical -= typical[0]
    along, below = (typical / typical[-1, 0]).T
    below -= along * below[-1]
    chord = ends[1] - ends[0]
    sag = np.multiply.outer(np.multiply.outer(DEPTHS, below), (0, abs(chord[0])))
    return ends[0] + along[:, None] * chord + sag


def _moved(previous: Sequence[Point], ends: Floats) -> Floats:
    # Cut the old curve where it passes nearest each new end, and bend what is left to meet them.
    curve = contour_curve(previous)
    half = len(curve) // 2
    first = np.linalg.norm(curve[:half] - ends[0], axis=1).argmin()
    last = half + np.linalg.norm(curve[half:] - ends[1], axis=1).argmin()
    kept = np.array(resample_contour(curve[first : last + 1]))
    pull = np.linspace(1, 0, CONTOUR_POINTS)[:, None] ** 6
    return kept + pull * (ends[0] - kept[0]) + pull[::-1] * (ends[1] - kept[-1])
