import numpy as np
import pytest

from benchmarks.cosmesis_photo.scenes import TONES
from benchmarks.cosmesis_photo.skin import measure_drawn_scar
from medcore.cosmesis.photo import measure_scar
from medcore.errors import InputError


@pytest.mark.parametrize(("score", "contrast"), list(enumerate([4.4, 9.6, 17.8, 29.1])))
@pytest.mark.parametrize(
    ("tone", "direction"), [("very light", (-0.8, 0.6, 0)), ("very dark", (0.8, 0.6, 0))]
)
def test_each_clinical_grade_gets_its_score(tone, direction, score, contrast):
    scar = measure_drawn_scar(TONES[tone], contrast * np.array(direction), seed=score)
    assert scar.score == score
    assert scar.contrast == pytest.approx(contrast, abs=1)
    assert scar.delta_l == pytest.approx(contrast * direction[0], abs=1)
    assert scar.length_cm == pytest.approx(5)


@pytest.mark.parametrize("tone", TONES)
def test_noise_is_not_taken_for_a_scar(tone):
    assert measure_drawn_scar(TONES[tone], np.zeros(3), seed=4).contrast < 2.5


def test_shading_across_the_trace_is_no_contrast():
    image = (np.linspace(0.7, 1.1, 200)[:, None, None] * np.full((200, 200, 3), TONES["medium"])).astype(
        np.uint8
    )
    assert measure_scar(image, [(40, 100), (160, 100)], 0.05).contrast < 1.5


def test_the_direction_of_tracing_does_not_matter(drawn):
    forward, backward = (measure_scar(drawn.image, trace, 0.05) for trace in (drawn.scar, drawn.scar[::-1]))
    assert forward.score == 1
    assert backward.contrast == pytest.approx(forward.contrast, rel=0.02)


@pytest.mark.parametrize(
    ("trace", "cause"),
    [
        ([], "0.0 cm"),
        ([(5, 5)], "0.0 cm"),
        ([(5, 5), (5, 5)], "0.0 cm"),
        ([(5, 5), (-90, 5)], "on the photograph"),
    ],
)
def test_an_impossible_trace_is_refused(drawn, trace, cause):
    with pytest.raises(InputError, match=cause):
        measure_scar(drawn.image, trace, 0.05)
