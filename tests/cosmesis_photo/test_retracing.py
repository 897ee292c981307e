import numpy as np
import pytest

from benchmarks.cosmesis_photo.errors import contour_gap
from medcore.cosmesis.landmarks import as_points, contour_curve, resample_contour
from medcore.cosmesis.photo import retrace
from medcore.errors import InputError

MM = 2  # pixels


@pytest.mark.parametrize("side", ["right", "left"])
def test_two_ends_are_enough_to_trace_the_fold(drawn, side):
    true = drawn.landmarks.breast(side).contour
    traced = retrace(drawn.image, true[0], true[-1])
    assert (len(traced), traced[0], traced[-1]) == (17, true[0], true[-1])
    assert contour_gap(traced, true) < 1 * MM


def test_a_contour_that_was_off_the_fold_returns_to_it(drawn):
    true = drawn.landmarks.right.contour
    too_high = as_points((np.array(true) - true[0]) * (1, 0.7) + true[0])
    assert contour_gap(retrace(drawn.image, true[0], true[-1], too_high), true) < 1 * MM


@pytest.mark.parametrize(("first", "last"), [(3, 16), (0, 12), (4, 13)])
def test_ends_moved_along_the_fold_shorten_the_contour(drawn, first, last):
    true = drawn.landmarks.left.contour
    traced = retrace(drawn.image, true[first], true[last], true)
    assert contour_gap(traced, true[first : last + 1]) < 1 * MM


def test_an_end_moved_off_the_fold_leaves_the_underside_on_it(drawn):
    true = drawn.landmarks.right.contour
    traced = retrace(drawn.image, (true[0][0] + 20 * MM, true[0][1] - 20 * MM), true[-1], true)
    assert contour_curve(traced)[:, 1].max() == pytest.approx(contour_curve(true)[:, 1].max(), abs=1 * MM)


def test_where_no_fold_shows_the_contour_keeps_its_course(drawn):
    previous = resample_contour(contour_curve([(300, 300), (330, 420), (520, 450), (600, 300)]))
    blank = np.full_like(drawn.image, 150)
    assert contour_gap(retrace(blank, previous[0], previous[-1], previous), previous) < 0.5 * MM


@pytest.mark.parametrize(
    ("medial", "cause"),
    [((302, 500), "too close"), ((9000, 300), "on the photograph"), ((np.nan, 3), "on the photograph")],
)
def test_impossible_ends_are_refused(drawn, medial, cause):
    with pytest.raises(InputError, match=cause):
        retrace(drawn.image, (300, 300), medial)
