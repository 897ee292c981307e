"""The published figures, rerun on the shipped weights through the command and the independent checker."""

import json

import pytest

from benchmarks.fundus import robustness
from benchmarks.fundus.accuracy import EVIDENCE, OUTLINE_COLUMNS, SCREENING_COLUMNS
from benchmarks.fundus.card import CARD
from benchmarks.fundus.scoring import labelled_rows, screen_and_score
from medcore.fundus import model_version
from training.fundus.alterations import HARMLESS, SPOILING, TESTING

# (lowest, highest) that a release may score. docs/fundus.md says which fall short of the project's goals.
LIMITS = {
    ("network", "drishti_gs"): {"disc_dice": (0.975, 1), "cup_dice": (0.918, 1), "vcdr_mae": (0, 0.042)},
    ("network", "papila"): {
        "disc_dice": (0.955, 1),
        "cup_dice": (0.76, 1),
        "vcdr_mae": (0, 0.1),
        "eye_right": (0.95, 1),
    },
    ("network", "myopia_discs"): {"disc_dice": (0.92, 1), "graded_but_wrong_disc": (0, 0)},
    ("network", "gamma"): {
        "graded": (0.98, 1),
        "vcdr_auc": (0.92, 1),
        "glaucoma_passed": (0, 0.05),
        "healthy_referred": (0, 0.1),
        "borderline": (0, 0.76),
    },
    ("network", "acrima"): {
        "graded": (0.98, 1),
        "vcdr_auc": (0.86, 1),
        "glaucoma_passed": (0, 0.15),
        "healthy_referred": (0, 0.1),
        "borderline": (0, 0.67),
    },
    ("superpixel", "drishti_gs"): {"disc_dice": (0.95, 1), "cup_dice": (0.85, 1), "vcdr_mae": (0, 0.095)},
}


@pytest.fixture(scope="module")
def evidence():
    return json.loads(EVIDENCE.read_text(encoding="utf-8"))


@pytest.mark.parametrize(("method", "name"), LIMITS)
def test_a_set_scores_within_its_limits_and_as_published(shared, tmp_path, evidence, method, name):
    scores = screen_and_score(shared / "data" / "fundus" / name, method, tmp_path)

    outside = {
        key: scores[key]
        for key, (low, high) in LIMITS[method, name].items()
        if not low <= scores[key] <= high
    }
    assert not outside
    published = {}
    for table in evidence["tables"][:2]:
        published |= next((row for row in table["rows"] if (row["Method"], row["Set"]) == (method, name)), {})
    for key, column in (OUTLINE_COLUMNS | SCREENING_COLUMNS).items():
        if key in scores:
            # Another processor's rounding can move one photograph across a line.
            counted = key in SCREENING_COLUMNS or key in ("vcdr_off_by_0.2", "eye_right")
            assert scores[key] == pytest.approx(published[column], abs=0.03 if counted else 0.003), key


def test_the_evidence_is_for_the_shipped_weights(evidence):
    assert (evidence["model"], evidence["card"]) == (model_version(), CARD)


@pytest.fixture(scope="module")
def moves(shared):
    folders = [shared / "data" / "fundus" / name for name in ("drishti_gs", "papila", "gamma")]
    paths = [folder / "images" / image for folder in folders for image in labelled_rows(folder)["image"][:4]]
    return robustness.alter_all(paths, HARMLESS | TESTING | SPOILING)


def test_harmless_changes_move_the_cdr_little(moves):
    assert len(moves) == 12
    assert (moves[list(HARMLESS)] <= robustness.STEADY_CDR).mean(axis=None) >= 0.95


def test_flare_haze_and_tessellation_give_no_wrong_number(moves):
    assert moves[list(TESTING)].notna().mean(axis=None) >= 0.9
    assert moves[list(TESTING)].max(axis=None) <= robustness.WRONG_CDR


def test_spoiled_photographs_are_refused(moves):
    assert moves[list(SPOILING)].isna().mean(axis=None) >= 0.95
