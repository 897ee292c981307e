"""What must hold for any torso, however it was marked."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medcore.cosmesis import measure
from medcore.cosmesis.landmarks import as_points
from medcore.errors import InputError
from tests.cosmesis.shapes import torso

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def shaken(landmarks, seed, pixels):
    random = np.random.default_rng(seed)
    contour = np.array(landmarks.left.contour)
    moved = as_points(contour + random.normal(0, pixels, contour.shape))
    return replace(landmarks, left=replace(landmarks.left, contour=tuple(moved)))


plain_torsos = st.builds(torso, st.floats(5, 9), st.floats(-3, 3))
torsos = st.builds(shaken, plain_torsos, st.integers(0, 999), st.floats(0, 4))


@seeded
@given(torsos, st.floats(0.1, 10), st.floats(-2000, 2000), st.sampled_from([1, -1]))
def test_measures_ignore_the_cameras_zoom_framing_and_mirroring(landmarks, zoom, shift, mirror):
    moved = landmarks.mapped(lambda points: points * (zoom * mirror, zoom) + shift)
    assert measure(moved).values == pytest.approx(measure(landmarks).values, abs=1e-6)


@seeded
@given(torsos)
def test_measures_ignore_which_breast_differs(landmarks):
    swapped = replace(landmarks, right=landmarks.left, left=landmarks.right)
    assert measure(swapped).values == pytest.approx(measure(landmarks).values, abs=1e-6)


@seeded
@given(st.floats(-4, 4))
def test_a_lifted_breast_differs_by_its_lift_and_in_nothing_else(lift):
    values = measure(torso(left_lift=lift)).values
    assert [values[name] for name in ("LBC", "UNR", "BRA")] == pytest.approx([abs(lift)] * 3, abs=1e-6)
    assert [values[name] for name in ("BCE", "BCD", "BAD", "BOD")] == pytest.approx([0] * 4, abs=1e-6)


@seeded
@given(plain_torsos, st.integers(0, 999), st.floats(0, 300))
def test_any_scribbled_contour_is_refused_or_gives_consistent_measures(landmarks, seed, pixels):
    try:
        values = measure(shaken(landmarks, seed, pixels)).values
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert all(0 <= value <= (2 if name.startswith("p") else 1e5) for name, value in values.items())
        assert values["BOD"] >= values["BAD"] - 1e-9
        assert values["BRA"] >= values["UNR"]
