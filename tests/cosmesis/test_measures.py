from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely

from medcore.cosmesis import Breast, Ruler, grade_table, measure
from medcore.cosmesis.marking import Marking
from medcore.cosmesis.measures import MEASURES, P_FORMS, UNITS
from medcore.cosmesis.overlays import overlays
from medcore.errors import InputError
from tests.cosmesis.shapes import NOTCH, PIXELS_PER_CM, torso


def test_all_960_annotations_agree_with_bcct_core(shared):
    folder = shared / "data" / "cosmesis"
    ours = grade_table((folder / "landmarks.csv").read_bytes()).rows
    theirs = pd.read_csv(folder / "landmarks_expected.csv")
    assert ours["id"].tolist() == theirs["id"].tolist()
    for name in MEASURES:
        tolerance = {"cm": 0.02, "cm²": 0.3, None: 0.01}[UNITS.get(name)]
        np.testing.assert_allclose(ours[name], theirs[name], atol=tolerance, rtol=0, err_msg=name)


def test_a_symmetric_torso_measures_zero():
    assert measure(torso()).values == pytest.approx(dict.fromkeys(MEASURES, 0), abs=1e-6)


def test_half_circles_give_their_known_measures():
    values = measure(torso(left_radius=6, left_lift=1)).values
    area = np.pi / 2 * (49 - 36)
    expected = {"BRA": 2**0.5, "LBC": 2, "UNR": 1, "BCE": 1, "BCD": np.pi, "BAD": area, "BOD": area}
    expected |= {"pLBC": 2 / 23, "pUNR": 1 / 19.5, "pBCE": 1 / 3.5, "pBCD": 1 / 6.5, "pBAD": 13 / 42.5}
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("change", [lambda p: p * 3.7, lambda p: p + 250, lambda p: p * (-1, 1)])
def test_resizing_shifting_or_mirroring_the_photograph_changes_nothing(change):
    landmarks = torso(6, 1)
    assert measure(landmarks.mapped(change)).values == pytest.approx(measure(landmarks).values)


def test_a_ruler_at_any_angle_overrides_the_mark():
    found = measure(replace(torso(6, 1), ruler=Ruler((0, 0), (60, 80), 10)))
    assert (found.scale_source, found.values["LBC"]) == ("ruler", pytest.approx(4))


def test_without_a_scale_centimetres_are_estimated_and_p_forms_stay():
    estimated, exact = measure(torso(6, 1, mark=False)), measure(torso(6, 1))
    assert estimated.scale_source == "estimated"
    assert estimated.values["LBC"] == pytest.approx(24.8 * exact.values["pLBC"])
    assert [estimated.values[name] for name in P_FORMS] == pytest.approx(
        [exact.values[name] for name in P_FORMS]
    )


def test_a_missing_nipple_leaves_the_contour_measures():
    whole = torso(6, 1)
    values = measure(replace(whole, left=Breast(whole.left.contour))).values
    assert list(values) == ["LBC", "BCD", "BAD", "BOD", "pLBC", "pBCD", "pBAD", "pBOD"]
    assert values.items() <= measure(whole).values.items()


SOUND = torso()


@pytest.mark.parametrize(
    ("landmarks", "cause"),
    [
        (SOUND.mapped(lambda p: p * (1, -1)), "above the sternal notch"),
        (replace(SOUND, left=SOUND.right), "one side"),
        (replace(SOUND, left=Breast(SOUND.left.contour[::-1])), "left contour runs outwards"),
        (replace(SOUND, left=Breast(SOUND.left.contour, SOUND.right.nipple)), "left nipple is not on"),
        (replace(SOUND, right=Breast(SOUND.right.contour, (0, 0))), "right nipple is not on"),
        (replace(SOUND, left=Breast(((800, 400), (700, 400), (600, 400)))), "no area"),
        (replace(SOUND, mark=NOTCH), "not below"),
        (replace(SOUND, mark_cm=0), "more than 0"),
        (replace(SOUND, ruler=Ruler((1, 1), (1, 1), 10)), "no length"),
    ],
)
def test_impossible_landmarks_are_refused_with_the_cause(landmarks, cause):
    with pytest.raises(InputError, match=cause):
        measure(landmarks)


@pytest.mark.parametrize("mark", [True, False])
def test_a_tilt_is_questioned_and_straightening_undoes_it(mark):
    tilted = Marking((1000, 800), torso(mark=mark).rotated(6, (500, 400)))
    assert "tilted by 6°" in tilted.doubts()[0]
    assert measure(tilted.straightened()).values["LBC"] > 1.5
    level = replace(tilted, straighten=-6)
    assert level.doubts() == ()
    assert measure(level.straightened()).values["LBC"] == pytest.approx(0, abs=1e-6)


def test_uneven_breasts_are_not_mistaken_for_a_tilt():
    assert Marking((1000, 800), torso(4, 1)).doubts() == ()


@pytest.mark.parametrize("cm", [2.5, 10, 250])
def test_an_implausible_scale_is_questioned(cm):
    assert "scale looks wrong" in Marking((1000, 800), replace(SOUND, mark_cm=cm)).doubts()[0]


def test_what_is_drawn_is_what_is_measured():
    landmarks = torso(6, 1.5)
    values, strokes = measure(landmarks).values, overlays(landmarks)
    assert strokes.keys() == UNITS.keys()
    for name, drawn in strokes.items():
        sizes = [shapely.LineString(s.points).length / PIXELS_PER_CM for s in drawn if s.style == "length"]
        sizes += [shapely.Polygon(s.points).area / PIXELS_PER_CM**2 for s in drawn if s.style == "area"]
        shown = np.ptp(sizes) if name in ("BCE", "BCD", "BAD") else sum(sizes)
        assert shown == pytest.approx(values[name], rel=0.01), name


def test_swapped_sides_are_questioned():
    swapped = replace(SOUND, right=SOUND.left, left=SOUND.right)
    assert "mirror image" in Marking((1000, 800), swapped).doubts()[0]
