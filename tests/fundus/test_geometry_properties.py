"""What must hold for any outline, however it was drawn."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from medcore.errors import InputError
from medcore.fundus.geometry import RAYS, draw_mask, measure, nest, resample, trace

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
CENTRE = np.array([200, 150])
scribbles = st.lists(st.tuples(st.floats(100, 300), st.floats(50, 250)), max_size=12)


def blobs(least, most):
    """Lumpy outlines round `CENTRE`, with no loop."""

    def outline(radii):
        angles = (np.arange(len(radii)) + 0.37) * 2 * np.pi / len(radii)
        return CENTRE + np.column_stack([np.cos(angles), np.sin(angles)]) * np.array(radii)[:, None]

    return st.lists(st.floats(least, most), min_size=12, max_size=24).map(outline)


discs, cups = blobs(60, 80), blobs(15, 55)


def numbers(measures):
    return np.array([measures.vcdr, measures.hcdr, measures.area_cdr, *measures.rim])


@seeded
@given(discs, cups, st.integers(0, 11), st.floats(-1000, 1000))
def test_measures_ignore_place_direction_and_starting_point(disc, cup, start, shift):
    redrawn = (np.roll(outline, start, axis=0)[::-1] + shift for outline in (disc, cup))
    np.testing.assert_allclose(numbers(measure(*redrawn)), numbers(measure(disc, cup)), atol=2e-4)


@seeded
@given(discs, cups)
def test_a_quarter_turn_swaps_the_ratios_and_moves_the_rim_three_hours(disc, cup):
    before = measure(disc, cup)
    after = measure(*(outline[:, ::-1] * (-1, 1) for outline in (disc, cup)))  # clockwise, with y down
    assert (after.vcdr, after.hcdr) == pytest.approx((before.hcdr, before.vcdr), abs=2e-4)
    np.testing.assert_allclose(after.rim, np.roll(before.rim, RAYS // 4), atol=2e-4)


@seeded
@given(discs, cups, st.floats(1, 3))
def test_a_larger_cup_never_lowers_a_ratio(disc, cup, growth):
    small, large = (measure(*nest(disc, CENTRE + (cup - CENTRE) * by)) for by in (1, growth))
    assert (numbers(large)[:3] >= numbers(small)[:3] - 1e-3).all()


@seeded
@given(scribbles, scribbles)
def test_any_two_scribbles_are_refused_or_nested_and_measurable(disc, cup):
    try:
        disc, cup = nest(disc, cup)
    except InputError as error:
        assert "encloses nothing" in str(error)
    else:
        found = numbers(measure(disc, cup))
        assert ((found >= 0) & (found <= 1.001)).all()
        assert shapely.Polygon(disc).buffer(0.02).covers(shapely.MultiPoint(cup)) or not cup


@seeded
@given(discs, cups)
def test_the_mask_gives_back_the_measured_ratios(disc, cup):
    # Drawn large, since the last few pixels of a spike are too narrow to cover a pixel's centre.
    mask, measures = draw_mask((1600, 1200), 4 * disc, 4 * cup), measure(disc, cup)
    assert (mask == 2).sum() / (mask > 0).sum() == pytest.approx(measures.area_cdr, abs=0.02)
    assert (mask == 2).any(axis=1).sum() / mask.any(axis=1).sum() == pytest.approx(measures.vcdr, abs=0.03)


@seeded
@given(discs, st.integers(3, 200))
def test_resampled_points_lie_on_the_outline_at_even_steps(disc, count):
    ring, points = shapely.LinearRing(disc), shapely.points(resample(disc, count))
    assert shapely.distance(ring, points).max() < 1e-9
    np.testing.assert_allclose(np.diff(shapely.line_locate_point(ring, points)), ring.length / count)


@seeded
@given(st.floats(35, 60), st.floats(35, 45), st.floats(6, 30))
def test_tracing_recovers_any_circle_to_a_tenth_of_a_pixel(x, y, radius):
    rows, columns = np.mgrid[:80, :96] + 0.5
    outline = trace(radius - np.hypot(columns - x, rows - y), 0)
    np.testing.assert_allclose(np.hypot(*(outline - (x, y)).T), radius, atol=0.1)
