import json

import numpy as np
import pytest

from benchmarks.fna.accuracy import one_repeat
from medcore.errors import InputError
from medcore.fna import MalignancyClassifier, charts
from medcore.fna.analysis import analyse
from medcore.fna.explanation import Explainer, Outcome
from medcore.fna.features import Origin, find_faults, magnified
from medcore.fna.model import EVIDENCE, Model, Recipe, shipped_model, train_model
from medcore.fna.table import read_masses
from medcore.fna.validation import performance
from medcore.wording import percent
from tests.fna.tables import (
    CLEAR_BENIGN,
    CLEAR_CANCER,
    FEATURES,
    MALIGNANT,
    as_csv,
    frame,
    laboratory,
    unlike_any,
)


def analysed(table, **options):
    return analyse(read_masses(as_csv(table)), shipped_model(), **options)


@pytest.fixture(scope="module")
def first_repeat():
    return {
        name: performance([scores], MALIGNANT) for name, scores in one_repeat(FEATURES, MALIGNANT, 0).items()
    }


def test_one_cross_validation_is_near_the_published_mean(first_repeat):
    result, published = (
        first_repeat["Default, checked"],
        json.loads(EVIDENCE.read_text())["models"]["Default, checked"],
    )
    assert result.accuracy[0] == pytest.approx(published["accuracy"][0], abs=0.004)
    assert result.auc[0] >= 0.995
    assert result.brier[0] <= 0.017 < first_repeat["Logistic regression"].brier[0]
    assert result.definite[0] >= 0.85
    assert result.malignant[0] <= 1
    assert result.benign[2] == 0
    assert result.benign[3] + result.malignant[3] <= 0.01 * len(MALIGNANT)


@pytest.mark.parametrize("factor", [0.8, 1.25])
def test_the_guard_stops_the_wrong_calls_of_another_magnification(first_repeat, factor):
    guarded, bare = (first_repeat[f"×{factor}, guard {state}"] for state in ("on", "off"))
    assert guarded.malignant[0] + guarded.benign[2] <= 1
    assert bare.malignant[0] + bare.benign[2] >= 5


def test_a_guarded_call_holds_between_the_magnifications_that_are_tried():
    model = shipped_model()
    leaning = model.score(FEATURES, checked=False).leaning
    for factor in np.linspace(0.8, 1.25, 19):
        there = model.score(magnified(FEATURES, factor), checked=True)
        assert (there.leaning == leaning)[(leaning != 0) & ~there.remote].all()


def test_a_lone_cancer_at_half_the_magnification_is_not_called_benign():
    halved = magnified(FEATURES[MALIGNANT], 0.5)
    assert (shipped_model().score(halved, checked=False).leaning == -1).sum() <= 2


def test_the_guard_gives_its_reason_and_a_check_lifts_it():
    unchecked, checked = (analysed(frame(), checked=state).rows for state in (False, True))
    changed = unchecked[unchecked["call"] != checked["call"]]
    assert set(changed["call"]) == {"inconclusive"}
    assert changed["reason"].str.contains("magnification").all()


def test_a_table_at_another_magnification_is_guarded_even_after_a_check():
    analysis = analysed(laboratory(0.7), checked=True)
    assert not analysis.checked
    assert "0.7 times" in " ".join(analysis.notices)


@pytest.mark.parametrize("scale", [0.25, 2])
def test_a_table_in_other_units_is_refused(scale):
    with pytest.raises(InputError, match="rescaled"):
        analysed(laboratory(scale))


def test_a_mass_unlike_any_is_withheld_and_training_cases_are_marked():
    table = frame(slice(0, 3))
    table.iloc[1], table.iloc[2] = unlike_any(), magnified(FEATURES[[2]], 1.01)[0]
    rows = analysed(table).rows
    assert rows["status"].tolist() == ["ok", "withheld", "ok"]
    assert rows["training_case"].tolist() == [True, False, False]
    assert np.isnan(rows["p_malignant"][1])
    assert "unlike any" in rows["reason"][1]


def test_a_possible_value_with_a_slipped_decimal_point_is_withheld_by_name():
    table = frame(~MALIGNANT)
    table["area_se"] *= 10
    rows = analysed(table, checked=True).rows
    assert "malignant" not in set(rows["call"])
    assert rows["reason"].str.startswith("area_se").mean() > 0.95


@pytest.mark.parametrize("factor", [0, 0.1, 10])
def test_no_slip_in_one_value_of_a_public_case_gives_a_wrong_call(factor):
    slipped = (FEATURES[:, None] * np.where(np.eye(30), factor, 1)).reshape(-1, 30)
    possible = ~find_faults(slipped).any(axis=1)
    wrong = np.where(MALIGNANT, -1, 1).repeat(30)[possible]
    assert not (shipped_model().score(slipped[possible], checked=True).leaning == wrong).any()


def test_a_characteristic_in_other_units_is_withheld_by_name():
    table = frame(~MALIGNANT)
    table[["texture_mean", "texture_se", "texture_worst"]] /= 10
    rows = analysed(table, checked=True).rows
    assert set(rows["call"]) == {""}
    assert rows["reason"].str.startswith("Texture is at odds").mean() > 0.95


def test_a_mass_whose_values_agree_can_still_be_far_outside_both_spheres():
    table = frame([0])
    table.iloc[0] = magnified(FEATURES[[461]], 1.25)[0]
    assert analysed(table).rows["reason"][0].startswith("Far outside both hyperspheres")


def test_the_shipped_model_does_not_score_rows_from_a_micrograph():
    rows = analysed(frame(slice(0, 2), origin=[Origin.MICROGRAPH, ""])).rows
    assert rows["status"].tolist() == ["withheld", "ok"]
    assert "local model" in rows["reason"][0]


@pytest.mark.parametrize("recipe", Recipe)
def test_the_shipped_weights_are_what_training_gives(recipe):
    trained = Model.from_bytes(train_model(FEATURES, MALIGNANT, recipe=recipe).to_bytes())
    views = shipped_model(recipe).ensemble.views(FEATURES)
    np.testing.assert_allclose(trained.ensemble.views(FEATURES), views, atol=5e-3)
    assert 0 < views.min() < views.max() < 1


def test_other_bytes_are_not_taken_for_a_model():
    with pytest.raises(InputError, match="not an FNA model"):
        Model.from_bytes(b'{"cases": []}')


def test_either_label_may_mean_malignant():
    one, other = (MalignancyClassifier().fit(FEATURES[::2], y[::2]) for y in (MALIGNANT, 1 - MALIGNANT))
    gap = one.predict_proba(FEATURES[1::2])[:, 1] - other.predict_proba(FEATURES[1::2])[:, 0]
    assert np.abs(gap).mean() < 0.005


def test_certainty_is_never_shown():
    assert [percent(p) for p in (0, 0.004, 0.5, 0.996, 1)] == ["<1%", "<1%", "50%", ">99%", ">99%"]


def test_a_mass_explains_itself():
    table = read_masses(as_csv(frame([CLEAR_CANCER, CLEAR_BENIGN])))
    cancer, benign = Explainer(shipped_model()).results(
        analyse(table, shipped_model()), table.features, [0, 1]
    )
    assert (cancer.outcome, benign.outcome) == (Outcome.MALIGNANT, Outcome.BENIGN)
    assert cancer.probability == pytest.approx(np.mean([p for _, p in cancer.views]))
    assert cancer.drivers[0].effect > 0 > benign.drivers[0].effect
    assert cancer.drivers[0].value > cancer.drivers[0].benign[1]
    assert (cancer.neighbours[0].number, cancer.neighbours[0].distance) == (CLEAR_CANCER + 1, 0)
    assert cancer.place[0] < cancer.backdrop.radii[0] < benign.place[0]
    np.testing.assert_allclose(
        shipped_model().ensemble.spheres.decide(np.array(cancer.backdrop.boundary)), 0, atol=0.05
    )
    masses = charts.mass_points([benign.place], ["007"], ["Likely benign"])
    for chart in (charts.distance_chart, charts.component_chart):
        assert "007" in chart(cancer.backdrop, masses, cancer.place).to_json()
    assert cancer.drivers[0].label in charts.driver_chart(cancer.drivers).to_json()
