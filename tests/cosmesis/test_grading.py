import json
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from benchmarks.cosmesis.grading import confusions, held_out, median_ranks, scores
from medcore.cosmesis import GRADES, PUBLISHED_RULE, Breast, Grader, measure, shipped_grader
from medcore.cosmesis.fitting import fit_shape, patient_folds
from medcore.cosmesis.grading import Verdict
from medcore.cosmesis.refit import refit
from medcore.cosmesis.wording import nearness
from medcore.errors import InputError
from tests.cosmesis.shapes import torso, unit_cases
from training.cosmesis import graded_patients

suggest = shipped_grader().suggest


@pytest.mark.parametrize(
    ("lbc", "scar", "colour", "grade"),
    [
        (4.1, 0, 0, "excellent"),
        (4.2, 0, 0, "good"),
        (0, 1.07, 1, "good"),
        (2, 1, 2, "good"),
        (2, 2, 0, "fair"),
        (1, 3, 2, "poor"),
    ],
)
def test_the_published_rule(lbc, scar, colour, grade):
    assert Verdict.of(PUBLISHED_RULE, {"LBC": lbc, "scar": scar, "colour": colour}).grade == grade


@pytest.mark.parametrize("values", [{"LBC": 4}, measure(torso(left_lift=4)).values, measure(torso(3)).values])
def test_an_lbc_of_4_cm_with_an_invisible_scar_is_not_excellent_or_good(values):
    suggestion = suggest(values | {"scar": 0, "colour": 0})
    assert suggestion.rule.grade == "excellent"
    assert suggestion.grade in ("fair", "poor")


def test_a_bad_scar_outweighs_perfect_symmetry():
    suggestion = suggest(measure(torso()).values | {"scar": 3, "colour": 3})
    assert (suggestion.shape.grade, suggestion.grade) == ("excellent", "poor")


def test_without_scores_the_shape_grade_is_given_and_named():
    suggestion = suggest({"LBC": 1.2})
    assert (suggestion.grade, suggestion.rule) == ("good", None)
    assert "Shape grade only" in suggestion.notes[0]


def test_one_score_alone_still_counts():
    suggestion = suggest({"LBC": 0.2, "scar": 3})
    assert suggestion.grade == "fair"
    assert "colour was not scored" in suggestion.notes[0]


@pytest.mark.parametrize("surgery", ["bilateral", "mastectomy", "preoperative"])
def test_no_grade_where_symmetry_is_not_the_outcome(surgery):
    assert suggest({"LBC": 0.1, "scar": 0, "colour": 0}, surgery).grade is None


def test_the_shape_model_fits_what_is_known():
    whole = torso(6)
    inputs = [
        measure(whole).values,
        measure(replace(whole, left=Breast(whole.left.contour))).values,
        {"LBC": 1},
    ]
    assert [len(suggest(values).shape.values) for values in inputs] == [7, 4, 1]


def test_more_of_any_factor_never_improves_the_grade():
    random = np.random.default_rng(0)
    names = ["LBC", "scar", "colour", *shipped_grader().shapes[0].weights]
    for row in random.uniform(0, [4, 2, 2, *[0.15] * 7], (100, 10)):
        values = dict(zip(names, row, strict=True))
        for name in names:
            worse = suggest(values | {name: values[name] * 1.5})
            assert GRADES.index(worse.grade) >= GRADES.index(suggest(values).grade)


def test_a_shape_grade_is_the_median_of_its_probabilities():
    for planes in shipped_grader().shapes:
        points = np.linspace(0, 10, 500)
        np.testing.assert_array_equal(planes.ranks(points), median_ranks(planes.probabilities(points)))


def test_the_stated_change_of_lbc_reaches_the_next_grade():
    verdict = suggest({"LBC": 1.5}).shape
    assert nearness(verdict, 1.5).endswith("from fair, the same as 0.5 cm more LBC.")
    assert [suggest({"LBC": lbc}).grade for lbc in (1.94, 2.06)] == ["good", "fair"]


def test_folds_keep_each_patient_whole(shared):
    cases = graded_patients()
    folds = patient_folds(cases, 10, seed=0)
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(set(cases["patient"][test]).isdisjoint(cases["patient"][~test]) for test in folds)


def test_the_recipe_meets_its_targets_on_unseen_patients(shared):
    # C is fixed to keep this quick; the benchmark chooses it inside each fold.
    cases = graded_patients()
    ranks = np.array([median_ranks(held_out("Shape model", cases, seed, cost=0.3)) for seed in range(10, 20)])
    kappa, accuracy, within_one = scores(confusions(cases, ranks).sum(axis=0))
    assert (kappa >= 0.66, accuracy >= 0.59, within_one >= 0.98) == (True, True, True)
    assert all(set(run) == {0, 1, 2, 3} for run in ranks)


def test_the_shipped_weights_are_what_training_gives(shared):
    shipped = shipped_grader().shapes[0]
    trained = fit_shape(shipped.name, graded_patients())
    assert trained.weights == pytest.approx(shipped.weights, abs=1e-3)
    assert trained.cuts == pytest.approx(shipped.cuts, abs=1e-2)


def test_the_evidence_is_about_the_shipped_weights():
    evidence = json.loads((files("medcore.cosmesis") / "evidence.json").read_bytes())
    assert evidence["model_version"] == shipped_grader().version


def test_a_refit_learns_the_units_own_grading_and_survives_storage():
    (grader, validation), (rule_only, _) = refit(unit_cases())
    assert rule_only.shapes == shipped_grader().shapes != grader.shapes
    assert Grader.from_bytes(grader.to_bytes()) == grader
    assert max(grader.rule.weights, key=grader.rule.weights.get) == "scar"
    assert validation.local.kappa > validation.shipped.kappa
    assert len(validation.comparisons) == 24
    assert all(cell.test_error <= 0.2 for cell in validation.comparisons if cell.model == "Ordinal")


def test_a_refit_names_the_grades_that_are_short_of_patients():
    with pytest.raises(InputError, match="poor has 3"):
        refit(unit_cases().iloc[:-2])
