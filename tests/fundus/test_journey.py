import re
from datetime import date

import pytest
from playwright.sync_api import expect

from benchmarks.harness import open_page, save_case, settle, upload
from clinic import cases, drafts, filing
from clinic.methods.fundus import KIND, screening
from clinic.records import Filing, PatientDetails, Side, Status, Upload
from tests.fundus.files import LEFT_EYE, NOT_AN_EYE, RIGHT_EYE, dicom, encoded
from tests.support.clinic import PASSWORD

RIGHT, LEFT = encoded(RIGHT_EYE, quality=92), encoded(LEFT_EYE, quality=92)
TITLE = "Glaucoma screening"


@pytest.fixture
def fundus(page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    open_page(page, TITLE)
    yield page
    assert errors == []


def result(page):
    return page.get_by_role("region", name="Result")


def choose_eye(page, label, photograph=0):
    page.get_by_role("radiogroup", name="Which eye").nth(photograph).get_by_text(label).click()
    settle(page)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, *offsets, release=True):
    page.mouse.move(*start)
    page.mouse.down()
    for dx, dy in offsets:
        page.mouse.move(start[0] + dx, start[1] + dy, steps=3)
    if release:
        page.mouse.up()


def test_from_upload_to_signed_report_in_six_clicks(fundus, server, staff):
    fundus.evaluate("window.clicks = 0; addEventListener('pointerdown', () => window.clicks++, true)")
    with fundus.expect_file_chooser() as chooser:
        fundus.get_by_test_id("stFileUploaderDropzone").locator("button").click()
    chooser.value.set_files({"name": "eye.jpg", "mimeType": "image/jpeg", "buffer": LEFT})
    expect(result(fundus)).to_contain_text("vertical CDR 0.")
    expect(fundus.get_by_text("left eye? Click to confirm")).to_be_visible()
    choose_eye(fundus, "Left eye")
    for label, text in (("Patient ID", "P-001"), ("Your password, to sign", PASSWORD)):
        fundus.get_by_label(label).click()
        fundus.keyboard.type(text)
    fundus.get_by_role("button", name="Save and sign").click()
    # The new tab is given an empty page, since Chromium's PDF viewer is slow to start.
    fundus.context.route("**/report?*", lambda route: route.fulfill(body=""))
    with fundus.context.expect_event("request", lambda sent: "/report" in sent.url) as asked:
        fundus.get_by_role("link", name="Report (PDF)").click()
    assert fundus.request.get(asked.value.url).body().startswith(b"%PDF")
    assert fundus.evaluate("window.clicks") == 6

    (case,) = cases.visits(staff.admin, "P-001", KIND)
    assert (case.status, case.side) == (Status.SIGNED, Side.LEFT)
    outline = fundus.locator('[data-outline="cup"] .line')
    drawn = outline.get_attribute("d")
    server.restart()
    fundus.goto(f"{server.url}/history")
    fundus.get_by_role("link", name=case.headline).click()
    expect(outline).to_have_attribute("d", drawn)
    expect(fundus.get_by_role("button", name="Draw disc")).to_be_hidden()


def test_the_clinician_inspects_corrects_and_draws(fundus, staff):
    fundus.get_by_role("button", name="Try the example").click()
    picture, readout = fundus.locator(".viewer svg"), fundus.locator(".viewer .readout")
    expect(readout).to_contain_text("Vertical CDR")
    settle(fundus)
    automatic, view = result(fundus).locator("h2").inner_text(), picture.get_attribute("viewBox")
    fundus.get_by_role("button", name="Zoom in").click()
    zoomed = picture.get_attribute("viewBox")
    drag(fundus, (middle(picture)[0] + 235, middle(picture)[1]), (-15, 0))
    assert len({view, zoomed, picture.get_attribute("viewBox")}) == 3
    fundus.get_by_role("button", name="Red-free").click()
    expect(picture.locator("image")).to_have_css("filter", re.compile("red-free"))
    top = fundus.get_by_role("button", name="Point 1 of the cup")
    for visible in (False, True):
        fundus.get_by_role("button", name="Outlines").click()
        expect(top).to_be_visible(visible=visible)

    start = middle(top)
    drag(fundus, start, (0, -70), release=False)
    assert middle(top) == pytest.approx((start[0], start[1] - 70), abs=1)
    assert result(fundus).locator("h2").inner_text() == automatic
    fundus.mouse.up()
    expect(result(fundus)).to_contain_text("Refer ·")
    fundus.reload()
    expect(readout).to_contain_text("clinician's outline")
    fundus.get_by_role("button", name="Undo corrections").click()
    expect(result(fundus).locator("h2")).to_have_text(automatic)
    fundus.get_by_text("Show the method's stages").click()
    fundus.get_by_text("Superpixels (the published method)").click()
    expect(fundus.get_by_role("img", name="Cup: decision map")).to_be_visible()

    fundus.get_by_role("button", name="Start another").click()
    settle(fundus)
    upload(fundus, Upload("cut.jpg", LEFT[:5000]))
    expect(fundus.get_by_role("alert")).to_contain_text("cut.jpg: The file is damaged or cut short")
    settle(fundus)
    upload(fundus, Upload("hazy.jpg", encoded(NOT_AN_EYE)))
    expect(result(fundus)).to_contain_text("Needs review · ungradable")
    settle(fundus)
    x, y = middle(picture)
    fundus.get_by_role("button", name="Draw disc").click()
    drag(fundus, (x, y - 100), (0, 200))
    drag(fundus, (x - 30, y - 30), (60, 0), (60, 60), (0, 60), (0, 5))
    expect(result(fundus)).to_contain_text("No criterion met · vertical CDR 0.30")
    save_case(fundus, "P-002")
    (photograph,) = screening.of_case(cases.visits(staff.admin, "P-002", KIND)[0]).photographs.values()
    assert (photograph.automatic.graded, photograph.corrected.graded) == (False, True)


def test_both_eyes_are_confirmed_compared_and_trended(fundus, staff):
    earlier = Filing(patient=PatientDetails("P-001"), taken_on=date(2024, 1, 31))
    options = {"photographs": [{"eye": "OS"}]}
    filing.submit(staff.admin, KIND, [Upload("eye.jpg", LEFT)], options, earlier)
    upload(fundus, Upload("a.dcm", dicom(RIGHT_EYE, "jpeg", PatientID="P-001", ImageLaterality="R")))
    expect(fundus.get_by_label("Patient ID")).to_have_value("P-001")
    settle(fundus)
    upload(fundus, Upload("b.jpg", LEFT))
    expect(fundus.get_by_text("Confirm which eye each photograph shows")).to_be_visible()
    choose_eye(fundus, "Right eye", 1)
    expect(fundus.get_by_text("Both photographs are marked right eye")).to_be_visible()
    expect(fundus.get_by_role("button", name="Save unsigned")).to_be_disabled()
    choose_eye(fundus, "Left eye", 1)
    expect(fundus.get_by_text("The eyes differ by 0.0")).to_be_visible()
    expect(fundus.get_by_role("group", name="Left eye, 31 Jan 2024")).to_be_visible()
    fundus.get_by_text("Disc haemorrhage").last.click()
    expect(result(fundus)).to_contain_text("Left eye: Disc haemorrhage seen")

    fundus.get_by_label("Patient ID").fill("P-002")
    fundus.get_by_role("button", name="Save unsigned").click()
    settle(fundus)  # the refusal must outlast the report of the box that the click left
    expect(fundus.get_by_role("alert")).to_contain_text("belongs to patient P-001, not P-002")
    save_case(fundus, "P-001")
    case = cases.visits(staff.admin, "P-001", KIND)[-1]
    assert (case.side, case.outcome) == (Side.BOTH, "yes")

    fundus.get_by_role("button", name="Correct", exact=True).click()
    fundus.get_by_text("Disc haemorrhage", exact=True).nth(1).click()
    expect(result(fundus)).not_to_contain_text("Disc haemorrhage seen")
    fundus.get_by_role("button", name="Save unsigned").click()
    expect(fundus.get_by_text("Versions (2)")).to_be_visible()


def test_a_batch_is_checked_corrected_and_saved(fundus, staff):
    marked_up = "<img src=x> ![](x).jpg"
    files = {
        "P-1_OD.jpg": RIGHT,
        "P-1_OS.jpg": LEFT,
        "IMG_1.jpg": LEFT,
        "IMG_2.jpg": LEFT,
        marked_up: b"text",
    }
    upload(fundus, *(Upload(name, data) for name, data in files.items()))
    rows = fundus.locator(".mc-batch li")
    expect(rows).to_have_count(4)
    expect(rows.first).to_contain_text(marked_up)
    fundus.get_by_label("Patient for IMG_1.jpg").fill("P-2")
    fundus.get_by_label("Date of IMG_1.jpg").fill("2024-01-31")
    fundus.get_by_label("Save IMG_2.jpg").uncheck()
    expect(fundus.get_by_role("button", name="save 2 cases")).to_be_visible()
    expect(rows.filter(has_text="IMG_2.jpg")).to_contain_text("Left out")

    rows.filter(has_text="IMG_1.jpg").get_by_role("button", name="Open").click()
    fundus.get_by_label("Pressure, mmHg").fill("30")
    fundus.get_by_role("button", name="Back to the batch").click()
    expect(rows.first).to_contain_text("Pressure 30 mmHg")
    fundus.get_by_role("button", name="save 2 cases").dblclick()
    expect(result(fundus)).to_contain_text("Cases saved: 2")
    with fundus.expect_download() as download:
        fundus.get_by_role("link", name="Results (CSV)").click()
    assert len(download.value.path().read_text().splitlines()) == 6
    assert [case.side for case in cases.visits(staff.admin, "P-1", KIND)] == [Side.BOTH]
    assert [(c.outcome, c.taken_on) for c in cases.visits(staff.admin, "P-2", KIND)] == [
        ("yes", date(2024, 1, 31))
    ]
    fundus.get_by_role("button", name="Finish").click()
    expect(fundus.get_by_role("heading", name="Worklist")).to_be_visible()
    assert drafts.unsaved(staff.admin) == []


def test_the_clinic_sets_its_line_and_reads_the_evidence(page):
    open_page(page, "Administration")
    page.get_by_test_id("stMain").get_by_text(TITLE).click()
    page.get_by_label("Vertical CDR at or above").fill("0.3")
    page.get_by_role("button", name="Save the lines").click()
    expect(page.get_by_text("The lines are saved")).to_be_visible()
    open_page(page, TITLE)
    page.get_by_role("button", name="Try the example").click()
    expect(result(page)).to_contain_text("at or above 0.30")

    open_page(page, "Evidence")
    page.get_by_test_id("stMain").get_by_text(TITLE).click()
    expect(page.get_by_role("cell", name=re.compile("drishti", re.I)).first).to_be_visible()
    page.get_by_text("Agreement with experts").click()
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(2)
