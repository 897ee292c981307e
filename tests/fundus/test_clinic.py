import csv
import io
from datetime import date

import pytest

from clinic import cases, drafts, fhir, filing, jobs, reports, settings
from clinic.methods.fundus import KIND, METHOD, SCREEN, entries, screening, visits, worklist
from clinic.records import Filing, PatientDetails, Priority, Side, Upload
from medcore.errors import InputError
from medcore.fundus.charts import changes
from medcore.fundus.referral import Findings, Lines, Outcome
from medcore.fundus.result import Eye, Method
from tests.fundus.files import LEFT_EYE, NOT_AN_EYE, RIGHT_EYE, dicom, encoded
from tests.fundus.shapes import ellipse

RIGHT, LEFT = encoded(RIGHT_EYE, quality=92), encoded(LEFT_EYE, quality=92)
BOTH = {"photographs": [{"eye": "OS", "pressure": 28, "disc_mm": 1.4}, {"eye": "OD"}]}


def submit(staff, *files, options=None, patient="P-001", day=None):
    uploads = [Upload("eye.jpg", data) for data in files]
    blank = Filing(patient=PatientDetails(patient), taken_on=day)
    (case_id,) = filing.submit(staff.clinician, KIND, uploads, options or {}, blank)
    return cases.get(staff.clinician, case_id)


def batch_of(staff, files):
    uploads = entries.slots_for([Upload(name, data) for name, data in files.items()])
    draft_id = drafts.start(staff.clinician, KIND, uploads)
    jobs.start(staff.clinician, KIND, SCREEN, draft_id=draft_id)
    jobs.run_waiting()
    return draft_id


def listed(staff, draft_id):
    return worklist.proposals(staff.clinician, drafts.get(staff.clinician, draft_id))


def names(proposals):
    return [[entry.file.name for entry in one.entries] for one in proposals]


def test_the_adapter_names_every_outcome():
    assert {outcome.value: outcome.label for outcome in Outcome} == METHOD.outcomes


def test_both_eyes_reach_the_report_and_the_bundle(staff):
    case = submit(staff, LEFT, RIGHT, options=BOTH)
    assert (case.outcome, case.side, case.priority) == ("yes", Side.BOTH, Priority.URGENT)
    findings = METHOD.findings(case)
    assert "Left eye: Pressure 28 mmHg is at or above 22." in findings.statements
    assert [m.side for m in findings.measures if m.code == "vertical-cdr"] == [Side.RIGHT, Side.LEFT]
    assert screening.of_case(case).referral.asymmetry <= 0.02
    assert reports.pdf(staff.viewer, case.id).startswith(b"%PDF")
    assert "cdr-asymmetry" in str(fhir.bundle(staff.viewer, case.id))


def test_an_ungradable_photograph_is_saved_without_a_number(staff):
    case = submit(staff, encoded(NOT_AN_EYE))
    assert (case.outcome, case.headline) == ("review", "Needs review · ungradable")
    assert [measure.value for measure in METHOD.findings(case).measures] == ["Ungradable"]
    assert reports.pdf(staff.viewer, case.id).startswith(b"%PDF")


def test_dicom_gives_the_eye_and_date_and_leaves_no_identifier_in_the_result(staff):
    tags = {"PatientID": "P-001", "PatientName": "Przykład", "ImageLaterality": "L", "StudyDate": "20240131"}
    case = submit(staff, dicom(LEFT_EYE, "jpeg", **tags))
    assert (case.side, case.taken_on) == (Side.LEFT, date(2024, 1, 31))
    assert not any(word in str([case.inputs, case.result]) for word in ("P-001", "Przykład"))


def test_a_dicom_eye_that_the_anatomy_contradicts_is_not_confirmed(staff):
    assert submit(staff, dicom(LEFT_EYE, "jpeg", ImageLaterality="R")).side is Side.NONE


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ([dicom(LEFT_EYE, "jpeg", PatientID="P-002")], {}, "belongs to patient P-002"),
        ([RIGHT, RIGHT], {"photographs": [{"eye": "OD"}] * 2}, "Both photographs are marked right eye"),
        ([LEFT[:5000]], {}, "cut short"),
        ([LEFT] * 3, {}, "one of each eye"),
        ([LEFT], {"methd": "network"}, "option methd"),
        ([LEFT], {"photographs": [{"pressure": 400}]}, "Pressure must be"),
    ],
    ids=["patient", "two right eyes", "truncated", "three", "option", "pressure"],
)
def test_bad_submissions_are_refused(staff, files, options, cause):
    with pytest.raises(InputError, match=cause):
        submit(staff, *files, options=options)


def test_a_correction_keeps_the_automatic_result_and_the_lines(staff):
    settings.store(staff.admin, Lines(vcdr=0.7))
    case = submit(staff, LEFT, options={"photographs": [{"eye": "OS", "pressure": 15}]})
    settings.store(staff.admin, Lines(vcdr=0.5))
    draft_id = drafts.reopen(staff.clinician, case.id, 1)
    (entry,) = entries.of_draft(drafts.get(staff.clinician, draft_id)).values()
    entries.correct(staff.clinician, draft_id, entry, ellipse(100, 100).tolist(), ellipse(65, 65).tolist())
    draft = drafts.get(staff.clinician, draft_id)
    chosen = list(entries.of_draft(draft).values())
    corrected = entries.filing(
        chosen, entries.screen(chosen, entries.lines_for(draft)), Filing(patient=case.patient)
    )
    filing.save_correction(staff.clinician, draft_id, corrected)

    after = cases.get(staff.clinician, case.id)
    (photograph,) = screening.of_case(after).photographs.values()
    assert after.headline == "No criterion met · vertical CDR left 0.65"
    assert (photograph.automatic, photograph.findings) == (entry.photograph.automatic, Findings(pressure=15))
    own = {each.code for each in METHOD.findings(after).measures if not each.entered}
    assert own == {"automatic-vertical-cdr"}  # all else is the clinician's, and FHIR says so


def test_changing_the_method_keeps_the_clinicians_work(staff):
    draft_id = batch_of(staff, {"eye.jpg": LEFT})
    entries.edit(staff.clinician, draft_id, "photo-001", eye=Eye.OS, findings=Findings(haemorrhage=True))
    entries.change_method(staff.clinician, drafts.get(staff.clinician, draft_id), Method.SUPERPIXEL)
    photograph = entries.of_draft(drafts.get(staff.clinician, draft_id))["photo-001"].photograph
    assert photograph.automatic.method is Method.SUPERPIXEL
    assert (photograph.eye, photograph.findings.haemorrhage) == (Eye.OS, True)


def test_only_confirmed_eyes_are_trended_and_changes_are_marked(staff):
    left = {"photographs": [{"eye": "OS"}]}
    submit(staff, LEFT, options=left, day=date(2021, 1, 1))
    submit(staff, LEFT, day=date(2022, 1, 1))
    submit(staff, encoded(LEFT_EYE[50:950]), options=left, day=date(2023, 1, 1))
    submit(staff, LEFT, options=left | {"method": "superpixel"}, day=date(2024, 1, 1))
    trend = visits.others(staff.viewer, "p-001", None)
    assert [visit.day.year for visit in trend] == [2021, 2023, 2024]
    assert changes(trend) == {
        date(2023, 1, 1): "Camera changed",
        date(2024, 1, 1): "Camera and model changed",
    }


def test_a_batch_pairs_eyes_and_puts_referrals_and_ungradables_first(staff):
    files = {"P-1_OS.jpg": LEFT, "P-2.jpg": encoded(NOT_AN_EYE), "P-3_OD.jpg": RIGHT, "=P-4.jpg": b"text"}
    draft_id = batch_of(staff, files | {"p-1_OD.jpg": RIGHT})
    entries.edit(staff.clinician, draft_id, "photo-003", findings=Findings(haemorrhage=True))
    proposals = listed(staff, draft_id)
    assert names(proposals) == [["P-3_OD.jpg"], ["P-2.jpg"], ["=P-4.jpg"], ["p-1_OD.jpg", "P-1_OS.jpg"]]

    for _ in range(2):
        assert worklist.save(staff.clinician, draft_id, proposals) == {}
    (case,) = cases.visits(staff.viewer, "P-1", KIND)
    assert case.side is Side.BOTH
    rows = list(csv.DictReader(io.StringIO(worklist.to_csv(staff.clinician, draft_id))))
    assert [(row["file"], row["status"], row["eye"], bool(row["case"])) for row in rows] == [
        ("P-1_OS.jpg", "ok", "OS", True),
        ("P-2.jpg", "ungradable", "", True),
        ("P-3_OD.jpg", "ok", "OD", True),
        ("'=P-4.jpg", "unreadable", "", False),
        ("p-1_OD.jpg", "ok", "OD", True),
    ]


def test_a_batch_questions_two_right_eyes_and_a_misnamed_eye(staff):
    draft_id = batch_of(staff, {"P-1_OD.jpg": RIGHT, "P-1_OD (2).jpg": RIGHT, "P-2_OD.jpg": LEFT})
    first, second, misnamed = sorted(listed(staff, draft_id), key=lambda one: one.entries[0].slot)
    assert "are marked right eye" in first.obstacle
    assert "are marked right eye" in second.obstacle
    assert misnamed.entries[0].photograph.eye is None
    assert "the anatomy says left eye, the file name says right eye" in misnamed.entries[0].eye_question
    entries.edit(staff.clinician, draft_id, "photo-002", left_out=True)
    assert sum(one.ready for one in listed(staff, draft_id)) == 2


def test_in_a_batch_a_wrong_patient_costs_only_its_own_case(staff):
    files = {
        "a.dcm": dicom(LEFT_EYE, "jpeg", PatientID="P-1"),
        "b.dcm": dicom(LEFT_EYE, "jpeg", PatientID="P-2", StudyDate="29990101"),
        "P-3.jpg": LEFT,
    }
    draft_id = batch_of(staff, files)
    entries.edit(staff.clinician, draft_id, "photo-001", patient="P-9")
    refusals = worklist.save(staff.clinician, draft_id, listed(staff, draft_id))
    assert "in the future" in refusals["photo-002"]
    assert list(filing.saved_items(staff.clinician, draft_id)) == ["photo-003"]
    assert any("belongs to patient P-1" in one.obstacle for one in listed(staff, draft_id))
