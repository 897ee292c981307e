"""The record as people meet it, in a real browser."""

import sys
from datetime import timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from sqlalchemy import update

from benchmarks import examples, harness
from benchmarks.harness import open_page, settle
from clinic import accounts, cases, filing, history
from clinic.environment import database
from clinic.records import Filing, PatientDetails, Upload
from db.models import Login, now
from tests.conftest import ROOT
from tests.support.clinic import PASSWORD

KINDS = ("fna", "fundus", "cosmesis")
LIVE_TEXT = "![x](http://127.0.0.1:9/x) <img src=//127.0.0.1:9/y> *z*"


def submit(actor, kind, patient="P-001", **fields):
    patient = PatientDetails(patient) if isinstance(patient, str) else patient
    blank = Filing(patient=patient, **fields)
    return filing.submit(actor, kind, [examples.upload(kind)], examples.options(kind), blank)[0]


def open_case(page, server, case_id):
    page.goto(f"{server.url}/case?id={case_id}")
    page.get_by_role("link", name="Report (PDF)").wait_for()
    settle(page)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_newcomer_signs_a_photograph_and_finds_it_after_a_restart(data_dir, visit):
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), "--server.port"]
    with harness.Server(data_dir, command=command) as server:
        page = visit(server.url)
        page.goto(server.url)
        page.get_by_label("Name").fill("first")
        page.get_by_label("New password").fill(PASSWORD)
        page.get_by_label("Repeat it").fill(PASSWORD)
        button(page, "Create and sign in").click()
        open_page(page, "Glaucoma screening")
        harness.upload(page, examples.upload("fundus"))
        page.get_by_label("Patient ID").fill("P-001")
        page.keyboard.press("Tab")
        expect(page.get_by_text("P-001 will be added")).to_be_visible()

        page.reload()
        expect(page.get_by_label("Patient ID")).to_have_value("P-001")
        open_page(page, "Home")
        page.get_by_role("link", name="Continue: Glaucoma screening").click()
        expect(page.get_by_label("Patient ID")).to_have_value("P-001")
        settle(page)
        page.get_by_label("Your password, to sign").fill(PASSWORD)
        button(page, "Save and sign").dblclick()
        expect(page.get_by_text("Signed by first")).to_be_visible()
        page.goto("about:blank")

        server.restart()
        stranger = visit(server.url)
        stranger.goto(f"{server.url}/history")
        expect(stranger.get_by_role("heading", name="Sign in")).to_be_visible()
        assert "P-001" not in stranger.content()

        page.goto(f"{server.url}/history")
        expect(page.locator(".mc-cases tbody tr")).to_have_count(1)
        page.locator(".mc-open").click()
        expect(page.get_by_text("Signed by first")).to_be_visible()


def test_a_case_is_signed_from_the_worklist_confirmed_moved_and_retracted(page, staff):
    submit(staff.clinician, "fundus", "ROUTINE")
    case_id = submit(staff.clinician, "fna", "URGENT")
    open_page(page, "Worklist")
    page.locator(".mc-open").first.click()
    expect(page.get_by_role("heading", name="URGENT")).to_be_visible()
    settle(page)
    for password, shown in (("wrong", "The password is wrong."), (PASSWORD, "Signed by admin")):
        page.get_by_label("Your password, to sign").fill(password)
        button(page, "Sign").click()
        expect(page.get_by_text(shown)).to_be_visible()
        settle(page)

    page.get_by_role("button", name="Confirmed outcome").click()
    page.get_by_role("combobox", name="Histology").click()
    page.get_by_role("option", name="Benign").click()
    button(page, "Record outcome").click()
    expect(page.get_by_text("Benign (differs from the suggestion)")).to_be_visible()

    for act, shown in (("Move", "Amended and signed"), ("Retract", "Retracted: entered in error")):
        settle(page)
        page.get_by_role("button", name="Filed in error").click()
        page.get_by_label("Reason", exact=True).fill("misfiled")
        page.get_by_label("The right patient's ID").fill("OTHER")
        page.get_by_label("Your password", exact=True).fill(PASSWORD)
        button(page, act).click()
        expect(page.get_by_text(shown)).to_be_visible()
    events = [change.event for change in cases.changes(staff.viewer, case_id)]
    assert events == ["saved", "signed", "outcome recorded", "moved", "retracted"]


def test_signing_a_page_that_a_colleague_has_since_changed_is_a_conflict(page, server, staff):
    case_id = submit(staff.clinician, "fna")
    open_case(page, server, case_id)
    cases.move(staff.clinician, case_id, 1, PatientDetails("P-002"), "misfiled", PASSWORD)
    page.get_by_label("Your password, to sign").fill(PASSWORD)
    button(page, "Sign").click()
    expect(page.get_by_text("clinician changed this case")).to_be_visible()
    assert cases.get(staff.admin, case_id).status == "draft"


@pytest.mark.parametrize("ending", ["disabled", "idle", "signed out in another tab"])
def test_the_screen_clears_when_the_sign_in_ends(visit, server, staff, ending):
    submit(staff.clinician, "fna")
    page = visit(server.url, "viewer")
    expect(page.get_by_text("P-001").first).to_be_visible()
    if ending == "disabled":
        accounts.set_active(staff.admin, "viewer", False)
    elif ending == "idle":
        with database().writing() as session:
            session.execute(update(Login).values(active_at=now() - timedelta(minutes=15)))
    else:
        other = page.context.new_page()
        other.goto(server.url)
        button(other, "Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert "P-001" not in page.content()


def test_a_read_only_account_sees_cases_but_no_photograph_or_control(visit, server, staff):
    case_id = submit(staff.clinician, "cosmesis")
    page = visit(server.url, "viewer")
    menu = page.get_by_test_id("stSidebarNav").inner_text()
    assert not any(title in menu for title in ("Breast", "Administration", "Audit"))
    open_case(page, server, case_id)
    assert page.locator("img[src*='/files/'], img[src^='data:image/jp'], image[href]").count() == 0
    assert page.get_by_role("button", name="Correct").count() == page.get_by_label("password").count() == 0


def test_typed_text_stays_text_on_every_page(page, server, staff):
    patient = PatientDetails(LIVE_TEXT, LIVE_TEXT)
    ids = [submit(staff.clinician, kind, patient, notes=LIVE_TEXT) for kind in KINDS]
    for case_id in ids:
        cases.sign(staff.clinician, case_id, 1, PASSWORD)
    for address in ("", "history", "patient?id=1", *(f"case?id={case_id}" for case_id in ids)):
        page.goto(f"{server.url}/{address}")
        expect(page.get_by_text(LIVE_TEXT).first).to_be_visible()
        settle(page)
        assert page.locator("img[src*='127.0.0.1:9/'], a[href*='127.0.0.1:9/']").count() == 0
    for title in ("Breast FNA", "Glaucoma screening", "Breast cosmesis"):
        open_page(page, title)
        harness.upload(
            page, Upload("![x](y) <img src=y>.png" if title != "Breast FNA" else "![x](y).csv", b"no")
        )
        settle(page, 1500)
        assert page.locator("img[src='y']").count() == 0


def test_an_administrator_adds_an_account_and_erases_a_patient(page, server, staff):
    submit(staff.clinician, "fna")
    open_page(page, "Administration")
    page.get_by_label("Name, as it should appear").fill("colleague")
    page.get_by_label("First password").fill(PASSWORD)
    button(page, "Add account").click()
    expect(page.get_by_role("cell", name="colleague")).to_be_visible()

    page.goto(f"{server.url}/patient?id=1")
    page.get_by_role("button", name="Erase").click()
    page.get_by_label("Type the patient's ID").fill("P-001")
    page.get_by_label("Your password", exact=True).fill(PASSWORD)
    button(page, "Erase this patient").click()
    expect(page.get_by_text("Earlier backups and exported reports still hold")).to_be_visible()
    assert history.unsigned_count(staff.admin) == 0
    assert "P-001" not in server.log.read_text()


def test_axe_finds_nothing_serious_in_our_own_markup(visit, server, staff):
    def check(page, ours):
        settle(page) if "sign-in" not in page.url else None
        found = Axe().run(page, context=ours, options={"resultTypes": ["violations"]}).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], page.url

    ours = {"include": ['[data-testid="stHtml"]', '[data-testid^="stBidiComponent"]']}
    page = visit(server.url)
    page.goto(f"{server.url}/sign-in")
    check(page, "html")
    harness.sign_in(page, server.url, "admin", PASSWORD)
    for case_id in [submit(staff.clinician, kind) for kind in KINDS]:
        open_case(page, server, case_id)
        check(page, ours)
        button(page, "Correct").click()
        button(page, "Start another").wait_for()
        check(page, ours)
    for title in ("Home", "Worklist", "History", "Overview", "Evidence", "Administration", "Audit log"):
        open_page(page, title)
        check(page, ours)
    page.goto(f"{server.url}/fundus?draft=new")
    harness.upload(page, *[examples.upload("fundus")] * 2, Upload("notes.txt", b"text"))
    page.locator(".mc-batch li").first.wait_for()
    check(page, ours)
