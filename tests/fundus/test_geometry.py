import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pydantic import TypeAdapter

from medcore.errors import InputError
from medcore.fundus.geometry import trace
from medcore.fundus.result import Eye, EyeResult, Method
from medcore.fundus.rim import ddls, normal_vcdr_limit, rim_order
from tests.fundus.shapes import SIZE, ellipse, eye_with

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def drawn(disc, cup):
    return EyeResult.from_outlines(SIZE, Method.CLINICIAN, disc, cup)


def test_ratios_of_two_ellipses():
    measures = drawn(ellipse(100, 120), ellipse(40, 72)).measures
    assert (measures.vcdr, measures.hcdr, measures.area_cdr) == pytest.approx((0.6, 0.4, 0.24), abs=1e-3)
    assert (measures.rim[0], measures.rim_around(3)) == pytest.approx((0.2, 0.3), abs=0.01)


@pytest.mark.parametrize(("right", "down", "hour"), [(0, -15, 12), (15, 0, 3), (0, 15, 6), (-7.5, 13, 7)])
def test_the_narrowest_rim_has_its_clock_hour(right, down, hour):
    measures = eye_with(0.5, right=right, down=down).measures
    assert measures.narrowest_hour == hour
    assert measures.narrowest_rim == pytest.approx(0.1, abs=0.002)


def test_a_cup_is_cut_back_to_the_disc():
    measures = eye_with(0.8, down=20).measures
    assert (measures.vcdr, measures.narrowest_rim) == pytest.approx((0.7, 0), abs=0.002)
    assert measures.narrowest_hour == 6


def test_a_disc_without_a_cup_has_a_ratio_of_zero():
    assert drawn(ellipse(100, 100), []).vcdr == 0


def test_a_disc_that_encloses_nothing_is_refused():
    with pytest.raises(InputError, match="encloses nothing"):
        drawn([(0, 0), (50, 50), (100, 100)], [])


@pytest.mark.parametrize(("vcdr", "stage"), [(0.15, 1), (0.3, 2), (0.5, 3), (0.7, 4), (0.9, 5), (1.0, 10)])
def test_ddls_follows_the_narrowest_rim(vcdr, stage):
    assert ddls(eye_with(vcdr).measures) == stage


def test_ddls_counts_the_degrees_without_rim():
    assert ddls(eye_with(0.8, down=20).measures) == 8


def test_disc_size_shifts_ddls_and_the_normal_limit():
    assert [ddls(eye_with(0.5).measures, mm) for mm in (1.3, 1.7, 2.2)] == [4, 3, 2]
    assert normal_vcdr_limit(1.55) == pytest.approx(0.675)


def test_isnt_depends_on_the_eye():
    measures = drawn(ellipse(100, 100), ellipse(60, 30, x=195, y=147)).measures
    assert (rim_order(measures, Eye.OD), rim_order(measures, Eye.OS)) == ("ISNT", "ISTN")


def test_tracing_finds_the_largest_region_to_a_fraction_of_a_pixel():
    y, x = np.mgrid[:96, :96] + 0.5
    outline = trace(np.maximum(20.3 - np.hypot(x - 40, y - 50), 3 - np.hypot(x - 85, y - 9)), 0)
    np.testing.assert_allclose(np.hypot(*(outline - (40, 50)).T), 20.3, atol=0.05)
    assert trace(np.zeros((96, 96)), 0.5) is None


def test_the_mask_has_the_photographs_size_and_the_outlines_areas():
    mask = np.array(Image.open(io.BytesIO(eye_with(0.6).mask_png())))
    assert mask.shape == (300, 400)
    assert ((mask > 0).sum(), (mask == 2).sum()) == pytest.approx((np.pi * 50**2, np.pi * 30**2), rel=0.01)
    assert np.argwhere(mask).mean(axis=0) + 0.5 == pytest.approx((150, 200), abs=0.15)


def test_a_result_survives_json():
    adapter = TypeAdapter(EyeResult)
    assert adapter.validate_json(adapter.dump_json(eye_with(0.5))) == eye_with(0.5)


@seeded
@given(st.floats(10, 90), st.floats(10, 90), st.floats(-30, 30), st.floats(0.5, 20))
def test_ratios_ignore_scale_and_mirroring(width, height, shift, scale):
    disc, cup = ellipse(100, 110), ellipse(width, height, x=200 + shift)
    before, after = drawn(disc, cup).measures, drawn(disc * (-scale, scale), cup * (-scale, scale)).measures
    for name in ("vcdr", "hcdr", "area_cdr", "narrowest_rim"):
        assert getattr(after, name) == pytest.approx(getattr(before, name), abs=0.002)


@seeded
@given(st.lists(st.tuples(st.floats(100, 300), st.floats(50, 250)), max_size=12))
def test_any_scribbled_cup_gives_ratios_from_zero_to_one(cup):
    measures = drawn(ellipse(100, 100), cup).measures
    assert all(0 <= value <= 1 for value in (measures.vcdr, measures.hcdr, measures.area_cdr, *measures.rim))
