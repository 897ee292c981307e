import pytest

from medcore.errors import InputError
from medcore.fundus.referral import EyeCase, Findings, Lines, Outcome, assess
from medcore.fundus.result import Eye, EyeResult, Method
from tests.fundus.shapes import SIZE, eye_with

BLURRED = EyeResult.ungradable(SIZE, Method.NETWORK, "Too blurred.")


def pair(right, left, sides=(Eye.OD, Eye.OS)):
    return assess([EyeCase(right, eye=sides[0]), EyeCase(left, eye=sides[1])])


@pytest.mark.parametrize(
    ("vcdr", "outcome"), [(0.54, "no"), (0.55, "borderline"), (0.64, "borderline"), (0.65, "yes")]
)
def test_borderline_means_that_the_interval_straddles_the_line(vcdr, outcome):
    assert assess([EyeCase(eye_with(vcdr))]).outcome == outcome


def test_the_criterion_that_fired_is_named():
    (criterion,) = assess([EyeCase(eye_with(0.7), eye=Eye.OS)]).criteria
    assert criterion.text == "Left eye: Vertical CDR 0.70 (0.65–0.75) is at or above 0.60"


def test_a_thin_rim_refers_only_at_the_poles():
    assert assess([EyeCase(eye_with(0.5, down=20))]).outcome is Outcome.REFER
    assert assess([EyeCase(eye_with(0.5, right=20))]).outcome is Outcome.NO_CRITERION


@pytest.mark.parametrize(("left", "outcome"), [(0.25, "no"), (0.38, "borderline"), (0.5, "yes")])
def test_asymmetry_has_its_own_interval(left, outcome):
    referral = pair(eye_with(0.2), eye_with(left))
    assert (referral.outcome, referral.asymmetry) == (outcome, pytest.approx(left - 0.2))


@pytest.mark.parametrize("sides", [(Eye.OD, Eye.OD), (Eye.OD, None), (None, None)])
def test_only_a_confirmed_right_and_left_eye_are_paired(sides):
    referral = pair(eye_with(0.2), eye_with(0.5), sides)
    assert referral.asymmetry is None
    assert "confirm a right and a left eye" in referral.not_assessed[0]


@pytest.mark.parametrize(("other", "outcome"), [(0.3, "review"), (0.6, "review"), (0.8, "yes")])
def test_an_ungradable_eye_blocks_everything_but_a_referral(other, outcome):
    referral = pair(BLURRED, eye_with(other))
    assert (referral.outcome, referral.ungradable) == (outcome, ("Right eye: Too blurred.",))


@pytest.mark.parametrize(
    "findings", [Findings(pressure=22), Findings(haemorrhage=True), Findings(nerve_fibre_defect=True)]
)
@pytest.mark.parametrize("result", [eye_with(0.3), BLURRED])
def test_the_clinicians_findings_refer(findings, result):
    assert assess([EyeCase(result, findings=findings)]).outcome is Outcome.REFER


def test_a_large_disc_never_lifts_a_referral():
    assert assess([EyeCase(eye_with(0.66), findings=Findings(disc_mm=2.2))]).outcome is Outcome.REFER


def test_the_correction_decides():
    assert assess([EyeCase(BLURRED, corrected=eye_with(0.598, margin=0))]).outcome is Outcome.REFER


def test_the_clinic_sets_the_lines():
    assert assess([EyeCase(eye_with(0.66))], Lines(vcdr=0.75)).outcome is Outcome.NO_CRITERION


def test_what_was_not_assessed_is_listed():
    missing = assess([EyeCase(eye_with(0.3), findings=Findings(pressure=15))]).not_assessed
    assert missing == ("the other eye", "disc size", "haemorrhage", "nerve-fibre layer", "visual field")


def test_impossible_values_are_refused():
    with pytest.raises(InputError, match="1 to 80 mmHg"):
        Findings(pressure=180)
    with pytest.raises(InputError, match=r"0\.3 to 0\.9"):
        Lines(vcdr=6)
