from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, timedelta

import pytest
from sqlalchemy.exc import StatementError

from clinic import audit, cases, drafts, files, filing, history, patients
from clinic.environment import close_database
from clinic.history import CaseFilter
from clinic.passwords import WrongPasswordError
from clinic.records import ConflictError, NotFoundError, PatientDetails, Status, Upload
from medcore.errors import InputError
from tests.support import pulse
from tests.support.clinic import PASSWORD


def listed(actor, **filters):
    return [case.id for case in history.search(actor, CaseFilter(**filters)).cases]


def test_a_saved_case_is_whole_after_a_restart(team):
    patient = PatientDetails("007", "Test Żółć", date(1960, 2, 1))
    case_id = pulse.save(team.clinician, patient, 120, notes="seen", taken_on=date(2020, 3, 4), side="left")
    close_database()
    case = cases.get(team.viewer, case_id)
    assert (case.patient, case.side, case.taken_on) == (patient, "left", date(2020, 3, 4))
    assert (case.author, case.notes, case.result) == ("clinician", "seen", {"rate": 120})
    assert (case.model_version, case.schema_version, case.status) == ("pulse-1", 1, Status.DRAFT)
    assert files.read(team.viewer, case.files["trace"].id).data == b"120"
    assert drafts.unsaved(team.clinician) == []


def test_saving_a_draft_many_times_at_once_makes_one_case(team):
    draft_id = drafts.start(team.clinician, "pulse")
    with ThreadPoolExecutor(6) as pool:
        saved = list(pool.map(lambda _: filing.save(team.clinician, draft_id, [pulse.case()]), range(6)))
    assert saved == [listed(team.admin)] * 6


def test_a_second_tab_is_told_that_the_draft_went_to_another_patient(team):
    draft_id = drafts.start(team.clinician, "pulse")
    filing.save(team.clinician, draft_id, [pulse.case("A")])
    with pytest.raises(ConflictError, match="already saved"):
        filing.save(team.clinician, draft_id, [pulse.case("B")])


def test_a_second_tab_is_told_that_its_different_result_was_not_saved(team):
    draft_id = drafts.start(team.clinician, "pulse")
    filing.save(team.clinician, draft_id, [pulse.case(rate=60)])
    with pytest.raises(ConflictError, match="already saved"):
        filing.save(team.clinician, draft_id, [pulse.case(rate=130)])


@pytest.mark.parametrize(
    "change",
    [{"taken_on": date(2020, 1, 2)}, {"assessment": replace(pulse.assess(60), inputs={"wrists": ("left",)})}],
)
def test_a_repeat_with_another_date_or_input_does_not_pass_as_saved(staff, change):
    assessment = replace(pulse.assess(60), inputs={"wrists": ("left", "right")})
    first = replace(pulse.case(taken_on=date(2020, 1, 1)), assessment=assessment)
    draft_id = drafts.start(staff.clinician, "pulse")
    assert filing.save(staff.clinician, draft_id, [first]) == filing.save(staff.clinician, draft_id, [first])
    with pytest.raises(ConflictError, match="already saved"):
        filing.save(staff.clinician, draft_id, [replace(first, **change)])


def test_a_number_too_large_for_the_database_matches_nothing(team):
    pulse.save(team.clinician)
    for number in (2**31, 2**70):
        assert listed(team.admin, patient_id=number) == []
        assert audit.entries(team.admin, audit.AuditFilter(case_id=number), 9) == []
        for get in (cases.get, patients.get):
            with pytest.raises(NotFoundError):
                get(team.admin, number)


def test_a_state_keeps_any_text_but_no_number_that_json_lacks(team):
    state = {"note": "NaN, Infinity, żółć \0", "tiny": 5e-324, "sum": 0.1 + 0.2}
    assert drafts.get(team.admin, drafts.start(team.admin, "pulse", state=state)).state == state
    with pytest.raises((StatementError, ValueError), match="not JSON compliant"):
        drafts.start(team.admin, "pulse", state={"rate": float("nan")})


def test_one_bad_filing_saves_none_and_keeps_the_draft(team):
    draft_id = drafts.start(team.clinician, "pulse", {"table": Upload("t.csv", b"x")})
    with pytest.raises(InputError, match="identifier"):
        filing.save(team.clinician, draft_id, [pulse.case("A", item="1"), pulse.case(" ", item="2")])
    assert listed(team.admin) == []
    assert patients.known(team.admin, ["A"]) == {}
    assert list(drafts.get(team.clinician, draft_id).files) == ["table"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"patient": PatientDetails("P-001", "Other Name")}, "another name"),
        ({"patient": PatientDetails("P-001", "", date(1971, 1, 1))}, "another date of birth"),
        ({"named_in_files": ("P-002",)}, "belongs to patient P-002"),
        ({"taken_on": date.today() + timedelta(9)}, "future"),
        ({"patient": PatientDetails("P-001\u200b")}, "invisible character"),
        ({"patient": PatientDetails("P" * 121)}, "longer than 120"),
        ({"decision": "slow"}, "must be one of: fast, normal"),
        ({"notes": "a\0b"}, "control character"),
        ({"notes": "a" * 2001}, "longer than"),
    ],
)
def test_a_save_that_looks_wrong_is_stopped(team, fields, cause):
    pulse.save(team.clinician, PatientDetails("P-001", "Test Name", date(1970, 1, 1)))
    with pytest.raises(InputError, match=cause):
        pulse.save(team.clinician, **fields)


def test_letter_case_and_name_order_do_not_split_a_patient_but_zeros_do(team):
    people = [PatientDetails("ab 07", "Test Name"), PatientDetails(" AB  07", "NAME^TEST"), "ab 7"]
    ids = [cases.get(team.admin, pulse.save(team.clinician, who)).patient_id for who in people]
    assert ids[0] == ids[1] != ids[2]


def test_signing_needs_the_password_and_locks_the_case(team):
    case_id = pulse.save(team.clinician)
    with pytest.raises(WrongPasswordError):
        cases.sign(team.admin, case_id, 1, "not the password")
    cases.sign(team.admin, case_id, 1, PASSWORD, decision="fast")
    case = cases.get(team.viewer, case_id)
    assert (case.status, case.signer, case.author, case.decision) == ("signed", "admin", "clinician", "fast")

    draft_id = drafts.reopen(team.clinician, case_id, 2)
    with pytest.raises(InputError, match="reason"):
        filing.save_correction(team.clinician, draft_id, pulse.case(), password=PASSWORD)
    with pytest.raises(InputError, match="password"):
        filing.save_correction(team.clinician, draft_id, pulse.case(), reason="miscounted")


def test_an_amendment_keeps_the_earlier_version_and_its_file(team):
    case_id = pulse.save(team.clinician, rate=60, password=PASSWORD)
    draft_id = drafts.reopen(team.admin, case_id, 1)
    drafts.update(team.admin, draft_id, put={"trace": Upload("again.txt", b"130")})
    corrected = pulse.case(rate=130, files=drafts.get(team.admin, draft_id).files)
    filing.save_correction(team.admin, draft_id, corrected, reason="miscounted", password=PASSWORD)

    first, last = cases.get(team.viewer, case_id, 1), cases.get(team.viewer, case_id)
    assert (first.result, first.signer, first.superseded) == ({"rate": 60}, "clinician", True)
    assert (last.result, last.signer, last.status) == ({"rate": 130}, "admin", Status.AMENDED)
    assert last.change.reason == "miscounted"
    assert files.read(team.viewer, first.files["trace"].id).data == b"60"
    assert listed(team.viewer, outcome="fast") == [case_id]


def test_the_second_of_two_editors_gets_a_conflict_and_keeps_their_work(team):
    case_id = pulse.save(team.clinician)
    mine, theirs = (drafts.reopen(who, case_id, 1) for who in (team.clinician, team.admin))
    filing.save_correction(team.admin, theirs, pulse.case(rate=70))
    with pytest.raises(ConflictError, match="admin changed this case"):
        filing.save_correction(team.clinician, mine, pulse.case(rate=80))
    with pytest.raises(ConflictError):
        cases.sign(team.clinician, case_id, 1, PASSWORD)
    assert cases.get(team.viewer, case_id).result == {"rate": 70}
    assert drafts.get(team.clinician, mine).correcting.superseded


def test_only_one_of_many_simultaneous_changes_wins(team):
    case_id = pulse.save(team.clinician)
    with ThreadPoolExecutor(6) as pool:
        tries = [pool.submit(cases.confirm_outcome, team.admin, case_id, 1, "fast") for _ in range(6)]
    assert sorted(type(each.exception()).__name__ for each in tries) == ["ConflictError"] * 5 + ["NoneType"]


def test_a_moved_case_changes_timeline(team):
    case_id = pulse.save(team.clinician, "WRONG", password=PASSWORD)
    cases.move(team.admin, case_id, 1, PatientDetails("RIGHT"), "misfiled", PASSWORD)
    assert cases.visits(team.viewer, "wrong", "pulse") == []
    assert [(case.id, case.status) for case in cases.visits(team.viewer, "right", "pulse")] == [
        (case_id, "amended")
    ]
    assert cases.get(team.viewer, case_id, 1).patient.identifier == "WRONG"


def test_a_retracted_case_stays_readable_but_leaves_lists_and_trends(team):
    case_id = pulse.save(team.clinician)
    cases.retract(team.clinician, case_id, 1, "a test photograph", PASSWORD)
    assert listed(team.viewer) == history.worklist(team.viewer).cases == []
    assert cases.visits(team.viewer, "P-001", "pulse") == []
    assert listed(team.viewer, status=Status.RETRACTED) == [case_id]
    assert cases.get(team.viewer, case_id, 1).retracted
    with pytest.raises(InputError, match="retracted"):
        cases.sign(team.clinician, case_id, 2, PASSWORD)


def test_history_filters(team):
    old = pulse.save(team.clinician, PatientDetails("A_1", "Test Łódź"), 60, taken_on=date(2020, 1, 1))
    new = pulse.save(team.clinician, PatientDetails("AB1", "Тест"), 120, taken_on=date(2021, 1, 1))
    assert listed(team.viewer) == listed(team.viewer, kind="pulse") == [new, old]
    assert listed(team.viewer, patient="LODZ test") == listed(team.viewer, patient="a_") == [old]
    assert listed(team.viewer, patient="тЕСТ") == listed(team.viewer, outcome="fast") == [new]
    assert listed(team.viewer, since=date(2021, 1, 1)) == [new]
    assert listed(team.viewer, until=date(2020, 1, 1)) == [old]
    assert listed(team.viewer, patient="%") == listed(team.viewer, patient="' OR 1=1 --") == []


def test_pages_hold_every_case_once(team):
    draft_id = drafts.start(team.clinician, "pulse")
    ids = filing.save(team.clinician, draft_id, [pulse.case(item=str(n)) for n in range(40)])
    pages = [history.search(team.viewer, CaseFilter(), number) for number in (0, 1)]
    assert [case.id for page in pages for case in page.cases] == ids[::-1]
    assert [page.has_more for page in pages] == [True, False]


def test_the_worklist_has_unsigned_cases_with_the_urgent_first(team):
    routine = pulse.save(team.clinician, rate=60, taken_on=date(2020, 1, 1))
    urgent = pulse.save(team.clinician, rate=140)
    pulse.save(team.clinician, rate=150, password=PASSWORD)
    assert [case.id for case in history.worklist(team.viewer).cases] == [urgent, routine]


def test_totals_count_signed_conclusions_and_confirmed_outcomes(team):
    agreed = pulse.save(team.clinician, rate=140, decision="fast", password=PASSWORD)
    pulse.save(team.clinician, rate=140, decision="normal", password=PASSWORD)
    pulse.save(team.clinician, rate=140, decision="fast")
    cases.confirm_outcome(team.admin, agreed, 1, "normal", "ECG 12")
    expected = history.Totals(3, 1, history.Agreement(1, 2), history.Agreement(0, 1))
    assert history.totals(team.viewer, None) == {"pulse": expected}
    assert history.monthly_volumes(team.viewer, None) == [(date.today().replace(day=1), "pulse", 3)]
    assert cases.get(team.viewer, agreed).signer == "clinician"


def test_a_draft_and_its_files_belong_to_one_person_and_go_together(team):
    draft_id = drafts.start(team.clinician, "pulse", {"a": Upload("C:\\scans\\a.txt", b"1")}, {"step": 1})
    drafts.update(team.clinician, draft_id, {"eye": "OD"}, details={"a": {"done": True}, "gone": {}})
    draft = drafts.get(team.clinician, draft_id)
    file = draft.files["a"]
    assert (draft.state, file.name, file.details) == ({"step": 1, "eye": "OD"}, "a.txt", {"done": True})
    for look in (lambda: drafts.get(team.admin, draft_id), lambda: files.read(team.admin, file.id)):
        with pytest.raises(NotFoundError):
            look()
    drafts.discard(team.clinician, draft_id)
    with pytest.raises(NotFoundError):
        files.read(team.clinician, file.id)
