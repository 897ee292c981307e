from datetime import date, timedelta

import pytest
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from benchmarks import examples
from clinic import audit, cases, drafts, erasure, exports, fhir, filing, history, logins, patients
from clinic.audit import AuditFilter
from clinic.environment import database
from clinic.methods.fna import laboratory
from clinic.passwords import WrongPasswordError
from clinic.records import NotFoundError, PatientDetails, Upload
from medcore.errors import InputError
from tests.support import pulse
from tests.support.clinic import PASSWORD

MARK = "zqxmark"
MARKED = PatientDetails(f"{MARK}-id", f"{MARK} name")


def marked_case(actor):
    upload = Upload(f"{MARK}.txt", f"{MARK} bytes ".encode() * 5000)
    return pulse.save(actor, MARKED, upload=upload, notes=f"{MARK} note")


def test_every_kind_of_act_is_logged_by_id_alone(team):
    with pytest.raises(WrongPasswordError):
        logins.sign_in(MARK, "wrong")
    case_id = marked_case(team.clinician)
    history.search(team.viewer, history.CaseFilter(MARK))
    cases.get(team.viewer, case_id)
    fhir.bundle(team.viewer, case_id)
    cases.retract(team.clinician, case_id, 1, f"{MARK} reason", PASSWORD)
    erasure.erase(team.admin, 1, MARKED.identifier, PASSWORD)
    logins.sign_out(team.viewer)

    log = exports.audit_log(team.admin, AuditFilter())
    assert set(log["action"]) == set(audit.Action)
    assert MARK not in log.to_csv()
    assert [(e.user, e.action) for e in audit.entries(team.admin, AuditFilter(case_id=case_id), 9)][::-1] == [
        ("clinician", "change"),
        ("viewer", "view"),
        ("viewer", "export"),
        ("clinician", "change"),
        ("admin", "erasure"),
    ]
    assert audit.entries(team.admin, AuditFilter(since=date.today() + timedelta(1)), 9) == []


def test_an_act_that_cannot_be_logged_does_not_happen(team, monkeypatch):
    case_id = pulse.save(team.clinician)
    with monkeypatch.context() as patch:
        patch.setattr(audit, "record", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            cases.sign(team.clinician, case_id, 1, PASSWORD)
    assert cases.get(team.viewer, case_id).latest_revision == 1


@pytest.mark.parametrize(
    "statement",
    ["DELETE FROM audit_events", "UPDATE audit_events SET detail = ''", "UPDATE revisions SET notes = ''"],
)
def test_the_database_itself_refuses_to_rewrite_the_past(team, statement):
    pulse.save(team.clinician)
    with pytest.raises(IntegrityError, match="append-only"), database().writing() as session:
        session.execute(text(statement))


def test_erasure_removes_one_patient_and_never_reuses_their_numbers(team):
    kept, erased = pulse.save(team.clinician, "KEPT"), marked_case(team.clinician)
    moved = pulse.save(team.clinician, MARKED)
    cases.move(team.clinician, moved, 1, PatientDetails("KEPT"), "misfiled", PASSWORD)
    with pytest.raises(InputError, match="not this patient's"):
        erasure.erase(team.admin, 2, "KEPT", PASSWORD)
    erasure.erase(team.admin, 2, MARKED.identifier, PASSWORD)

    with pytest.raises(NotFoundError):
        cases.get(team.admin, erased)
    assert [case.id for case in cases.visits(team.admin, "KEPT", "pulse")] == [kept, moved]
    assert cases.get(team.admin, moved, 1).patient.identifier == "(erased patient)"
    assert cases.get(team.admin, pulse.save(team.clinician, "NEXT")).patient_id == 3


def test_erasure_leaves_no_bytes_in_the_file_or_its_log(staff, data_dir):
    def stored():
        return b"".join(file.read_bytes() for file in data_dir.iterdir()).lower()

    case_id = marked_case(staff.clinician)
    drafts.reopen(staff.admin, case_id, 1)
    drafts.start(
        staff.admin, "pulse", {"a": Upload("a", MARK.encode())}, {"saving": {"patient": MARKED.identifier}}
    )
    batch = drafts.start(staff.clinician, "pulse", {"table": Upload("day.csv", f"{MARK}-id,other".encode())})
    rows = [pulse.case(MARKED, item="0"), *(pulse.case(f"other-{n}", item=f"row {n}") for n in range(300))]
    filing.save(staff.clinician, batch, rows, finish=False)
    patients.correct(staff.clinician, 1, PatientDetails(MARKED.identifier, f"{MARK} renamed"))
    assert MARK.encode() in stored()
    assert erasure.extent(staff.admin, 1) == erasure.Extent(cases=2, drafts=3)

    erasure.erase(staff.admin, 1, MARKED.identifier, PASSWORD)
    assert MARK.encode() not in stored()
    assert history.unsigned_count(staff.admin) == 300


def test_erasure_finds_a_table_from_which_none_of_the_patients_rows_was_saved(staff, data_dir):
    marked_case(staff.clinician)
    header, row = examples.fna_table().data.decode().splitlines()
    for patient in (MARKED.identifier.upper(), "other"):
        laboratory.upload(staff.admin, Upload("t.csv", f"patient,{header}\n{patient},{row}".encode()))
    erasure.erase(staff.admin, 1, MARKED.identifier, PASSWORD)
    assert len(drafts.unsaved(staff.admin)) == 1
    assert MARK.encode() not in b"".join(file.read_bytes() for file in data_dir.iterdir()).lower()
