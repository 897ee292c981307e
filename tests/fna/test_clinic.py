import numpy as np
import pytest

from clinic import cases, files, filing, jobs, local_models, reports
from clinic.access import ForbiddenError
from clinic.methods.fna import METHOD, scoring
from clinic.methods.fna import laboratory as administration
from clinic.records import Filing, PatientDetails, Priority, Side, Upload
from medcore.errors import InputError
from medcore.fna.features import Origin
from medcore.fna.laboratory import check_shipped, confirmed_cases, train_local
from medcore.fna.table import read_masses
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


def submit(staff, table, side=Side.NONE, **options):
    blank = Filing(patient=PatientDetails("P-001"), side=side)
    ids = filing.submit(staff.clinician, "fna", [Upload("masses.csv", as_csv(table))], options, blank)
    return [cases.get(staff.clinician, each) for each in ids]


def confirmed(table, label="m"):
    return confirmed_cases(read_masses(as_csv(table)), "diagnosis", label, "patient")


def train(staff, table):
    draft = administration.upload(staff.admin, Upload("confirmed.csv", as_csv(table)))
    columns = {
        "diagnosis": "diagnosis",
        "malignant_label": "m",
        "patient": "patient",
        "select_features": False,
    }
    jobs.start(staff.admin, "fna", "train", columns, draft)
    jobs.run_waiting()
    return jobs.latest(staff.admin, "fna", "train", draft).result["version"]


def test_each_row_becomes_a_case_that_holds_only_itself(staff):
    table = frame(
        [CLEAR_CANCER, CLEAR_BENIGN, 0, 0],
        id=["first", "second", "third", "fourth"],
        side=["L", "right", "", ""],
    )
    table.iloc[2, 2:], table.iloc[3, 5] = unlike_any(), np.nan
    saved = submit(staff, table, site="Upper outer", accession="A-1")
    assert [(case.outcome, case.priority, case.side) for case in saved] == [
        ("malignant", Priority.URGENT, Side.LEFT),
        ("benign", Priority.ROUTINE, Side.RIGHT),
        ("unlike", Priority.URGENT, Side.NONE),
        ("unusable", Priority.UNASSESSED, Side.NONE),
    ]
    for case in saved:
        original = files.read(staff.clinician, case.files["table"].id).data
        assert read_masses(original).ids == [case.inputs["mass"]]
        assert case.inputs["site"] == "Upper outer"
        assert METHOD.findings(case).measures[0].value == case.inputs["mass"]
        assert reports.pdf(staff.clinician, case.id).startswith(b"%PDF")


@pytest.mark.parametrize(
    ("columns", "options", "cause"),
    [
        ({"patient": ["P-001", "P-002"]}, {}, "several patients"),
        ({"patient": "P-002"}, {}, "belongs to patient P-002"),
        ({"side": "R"}, {"side": Side.LEFT}, "Check the side"),
        ({}, {"method": "best"}, "option method is wrong"),
        ({}, {"checked": True}, "option checked is wrong"),
    ],
)
def test_a_submission_that_contradicts_itself_is_refused(staff, columns, options, cause):
    with pytest.raises(InputError, match=cause):
        submit(staff, frame(slice(0, 2), **columns), **options)


def test_only_definite_verdicts_agree_or_disagree():
    assert [METHOD.agrees("benign", each) for each in METHOD.decisions] == [None, True, None, False, False]
    assert METHOD.agrees("inconclusive", "malignant") is None


def test_masses_unlike_any_come_first(staff):
    table = frame([CLEAR_BENIGN, CLEAR_CANCER, 0])
    table.iloc[2] = unlike_any()
    masses = scoring.read(as_csv(table))
    assert scoring.score(masses, scoring.scorer_for(staff.clinician, masses)).review_order == [2, 1, 0]


def test_only_an_administrators_passed_check_lifts_the_guard(staff):
    mass = frame([19])
    assert submit(staff, mass)[0].outcome == "inconclusive"
    with pytest.raises(InputError, match="guard stays on"):
        administration.confirm_check(staff.admin, confirmed(laboratory(0.8)))
    with pytest.raises(ForbiddenError):
        administration.confirm_check(staff.clinician, confirmed(laboratory()))
    administration.confirm_check(staff.admin, confirmed(laboratory()))
    assert submit(staff, mass)[0].outcome == "benign"
    assert not submit(staff, mass, method="paper")[0].result["checked"]


@pytest.mark.parametrize(
    ("table", "objection"),
    [
        (frame(slice(None), patient=range(569), diagnosis=np.where(MALIGNANT, "M", "B")), "public cases"),
        (laboratory().head(60), "At least 50 patients"),
        (laboratory(patient=np.arange(569) % 40), "At least 50 patients"),
        (laboratory(0.7), "cancers were called benign"),
        (laboratory(1.3), "called malignant"),
    ],
    ids=["public", "few rows", "few patients", "small", "large"],
)
def test_a_check_says_why_it_fails(table, objection):
    assert objection in " ".join(check_shipped(confirmed(table)).objections)


def test_reversed_labels_are_refused():
    with pytest.raises(InputError, match="reversed"):
        confirmed(laboratory(), "b")


def test_rows_left_out_of_training_are_listed():
    table = laboratory()
    table.loc[0, "diagnosis"], table.loc[1, "area_mean"], table.iloc[3, :30] = "", np.nan, table.iloc[2, :30]
    assert [mass for mass, _ in confirmed(table).left_out] == ["P-000", "P-001", "P-003"]


def test_cross_validation_keeps_a_patients_masses_together():
    # Labels are random but for size, so only a leak between a patient's near-identical rows could learn them.
    rows = np.repeat(np.arange(140), 3)
    labels = np.random.default_rng(0).random(140) < np.where(FEATURES[:140, 20] > 17, 0.58, 0.42)
    table = frame(rows, patient=rows, diagnosis=np.where(labels[rows], "M", "B"))
    table["texture_se"] *= np.tile([1, 1.001, 1.002], 140)
    _, comparison = train_local(confirmed(table))
    assert comparison.local.auc[0] < 0.7
    assert not comparison.own_cases


def test_a_local_model_can_select_features():
    _, comparison = train_local(confirmed(laboratory().iloc[::3]), select_features=True)
    assert 2 <= len(comparison.features) <= 15
    assert comparison.local.auc[0] > 0.97


def test_a_local_model_scores_only_while_active_and_each_case_names_its_model(staff):
    own = laboratory(0.7)
    version = train(staff, own.iloc[1::2])
    (report,) = [each.report for each in local_models.versions(staff.admin, "fna")]
    assert report["local"]["brier"][0] < report["shipped"]["brier"][0] / 2
    mass = own.iloc[[CLEAR_CANCER], :30]
    assert submit(staff, mass)[0].model_version.startswith("wdbc-default")
    local_models.activate(staff.admin, "fna", version)
    (case,) = submit(staff, mass)
    assert (case.model_version, case.outcome, case.result["checked"]) == (version, "malignant", True)
    local_models.activate(staff.admin, "fna", None)
    assert submit(staff, mass)[0].model_version.startswith("wdbc-default")
    assert cases.get(staff.viewer, case.id).model_version == version


def test_micrograph_rows_need_a_model_trained_on_such_rows(staff):
    measured = laboratory(2, origin=Origin.MICROGRAPH)
    mass = measured.iloc[[CLEAR_CANCER]].drop(columns="patient")
    assert submit(staff, mass)[0].outcome == "unusable"
    local_models.activate(staff.admin, "fna", train(staff, measured.iloc[1::2]))
    assert submit(staff, mass)[0].outcome == "malignant"
    assert submit(staff, frame([CLEAR_CANCER]))[0].model_version.startswith("wdbc-default")
