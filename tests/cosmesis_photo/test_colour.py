from dataclasses import replace

import cv2
import numpy as np
import pytest
from pydantic import TypeAdapter

from benchmarks.cosmesis_photo import skin
from benchmarks.cosmesis_photo.scenes import RENDERERS, TONES, painted
from medcore.cosmesis.photo import ColourDifference, compare_colour, difference_map
from medcore.cosmesis.photo.phantom import tinted
from medcore.cosmesis.photo.pixels import distance_to
from medcore.errors import InputError


@pytest.fixture(scope="module")
def twins(drawn):
    """Symmetric landmarks at 10 pixels a centimetre, with the notch at (300, 60)."""
    right = np.array([drawn.landmarks.right.nipple, *drawn.landmarks.right.contour])
    points = np.vstack([drawn.landmarks.notch, right[0], right[0], right[1:], right[1:]])
    return skin.symmetric((points - drawn.landmarks.notch) / 20)


@pytest.fixture(scope="module")
def plain(twins):
    return skin.photograph(twins, painted, TONES["medium"], seed=0)


def stained(image, path, radius_px, factors):
    near = distance_to(image.shape, path) < radius_px
    return tinted(image.astype(np.float32), near, factors, 1).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("renderer", RENDERERS)
@pytest.mark.parametrize("tone", TONES)
def test_side_lighting_alone_scores_zero(twins, tone, renderer):
    image = skin.photograph(twins, RENDERERS[renderer], TONES[tone], seed=1, side_lighting=0.15)
    result = compare_colour(image, twins, "left")
    assert result.score == 0
    assert result.delta_e < 1
    assert 0.05 < result.side_lighting < 0.11


@pytest.mark.parametrize("side_lighting", [-0.15, 0.15])
@pytest.mark.parametrize("tone", TONES)
def test_a_true_change_is_measured_through_side_lighting(twins, tone, side_lighting):
    image = skin.photograph(twins, painted, TONES[tone], 2, side_lighting, skin.RADIOTHERAPY)
    result = compare_colour(image, twins, "left")
    assert result.delta_e == pytest.approx(skin.true_difference(TONES[tone], skin.RADIOTHERAPY), rel=0.2)
    assert result.delta_l < 0 < result.delta_a
    assert result.score >= 1
    assert result.earth_movers[0] == pytest.approx(-result.delta_l, rel=0.05)
    assert result.chi_square[0] > 0.5


def test_a_change_that_reaches_the_upper_chest_is_not_taken_for_lighting(twins):
    image = skin.photograph(twins, painted, TONES["light"], seed=0).astype(np.float32)
    image[60:310, 305:] *= skin.RADIOTHERAPY
    result = compare_colour(image.astype(np.uint8), twins, "left")
    assert result.delta_e == pytest.approx(skin.true_difference(TONES["light"], skin.RADIOTHERAPY), rel=0.15)
    assert "less certain" in result.notes[0]


def test_the_treated_side_sets_the_sign(drawn):
    left, right = (compare_colour(drawn.image, drawn.landmarks, side) for side in ("left", "right"))
    assert left.delta_a > 2
    assert right.delta_a == pytest.approx(-left.delta_a, rel=0.1)


def test_areola_highlight_fold_and_scar_are_left_out(twins, plain):
    scar = ((340, 180), (420, 170))
    image = stained(plain, [twins.left.nipple] * 2, 28, (0.6, 0.4, 0.4))
    image = stained(image, [(370, 215)] * 2, 14, (1.3, 1.5, 1.7))
    image = stained(image, twins.left.contour, 10, (0.5, 0.5, 0.5))
    image = stained(image, scar, 3, (0.8, 0.4, 0.4))
    result = compare_colour(image, twins, "left", [scar])
    assert result.delta_e < 0.4
    assert max(difference for _, _, difference in result.cells) < 2.5


def test_the_map_shows_where_the_change_is(twins, plain):
    image = stained(plain, [(370, 190)] * 2, 25, (0.9, 0.75, 0.75))
    result = compare_colour(image, twins, "left")
    x, y, _ = max(result.cells, key=lambda cell: cell[2])
    assert np.hypot(x - 370, y - 190) < 25
    mapped = difference_map(image, result)
    assert mapped[190, 370, 1] > mapped[165, 430, 1] + 80
    assert np.array_equal(mapped[:400, :300], image[:400, :300])


def test_without_reference_skin_the_result_says_that_lighting_is_uncorrected(twins, plain):
    result = compare_colour(plain[140:320], twins.mapped(lambda points: points - np.array([0, 140])), "left")
    assert result.side_lighting is None
    assert "could not be corrected" in result.notes[0]


def test_overexposed_skin_scores_zero_and_is_pointed_out(twins):
    result = compare_colour(skin.photograph(twins, painted, (280, 240, 215), 0, 0.15), twins, "left")
    assert result.score == 0
    assert any("overexposed" in note for note in result.notes)


def test_a_grey_photograph_is_refused(twins, plain):
    with pytest.raises(InputError, match="no colour"):
        compare_colour(np.dstack([cv2.cvtColor(plain, cv2.COLOR_RGB2GRAY)] * 3), twins, "left")


@pytest.mark.parametrize("flatten", [0.05, 0])
def test_a_contour_with_no_skin_inside_is_refused(twins, plain, flatten):
    sliver = twins.mapped(lambda points: (points - np.array([0, 150])) * (1, flatten) + (0, 150))
    with pytest.raises(InputError, match="Too little"):
        compare_colour(plain, replace(twins, left=sliver.left), "left")


def test_landmarks_in_one_spot_are_refused(twins, plain):
    with pytest.raises(InputError, match="Too little"):
        compare_colour(plain, twins.mapped(lambda points: 0 * points + 200), "left")


def test_a_result_survives_json(twins, plain):
    result, adapter = compare_colour(plain, twins, "right"), TypeAdapter(ColourDifference)
    assert adapter.validate_json(adapter.dump_json(result)) == result
