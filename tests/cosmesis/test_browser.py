from datetime import date

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.harness import open_page, save_case, settle
from clinic import cases, drafts
from clinic.methods.cosmesis import KIND
from clinic.methods.cosmesis.stored import Work
from medcore.cosmesis.landmarks import contour_curve
from tests.cosmesis.visits import drawn, encoded, submit
from tests.support.clinic import PASSWORD

DOWN = "arms-down"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page, 200)


def choose(page, group, option):
    page.get_by_role("radiogroup", name=group).get_by_role("radio", name=option).click()
    settle(page, 200)


def send(page, *pictures):
    files = [{"name": "![x](y).jpg", "mimeType": "image/jpeg", "buffer": data} for data in pictures]
    page.locator("input[type=file]").set_input_files(files)


def on_screen(page, point):
    script = "(group, at) => new DOMPoint(...at).matrixTransform(group.getScreenCTM()).toJSON()"
    spot = page.locator("g.marks").evaluate(script, list(point))
    return spot["x"], spot["y"]


def drag(page, *points):
    page.mouse.move(*on_screen(page, points[0]))
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*on_screen(page, point), steps=3)


def marking(page, staff):
    expect(page.locator(".editor.waiting")).to_have_count(0)
    settle(page, 200)
    return Work.of_draft(drafts.get(staff.admin, drafts.unsaved(staff.admin, KIND)[0].id)).visit.markings[
        DOWN
    ]


def test_from_upload_to_a_signed_case_that_outlives_a_restart(page, server, staff, visit):
    submit(
        staff.admin,
        taken_on=date(2020, 1, 6),
        treatment={"surgery": "preoperative", "side": "left", "surgery_on": "2020-01-20"},
    )
    open_page(page, "Breast cosmesis")
    send(page, b"plain text")
    expect(page.get_by_role("alert")).to_contain_text("not a readable photograph")
    settle(page)
    send(page, encoded(), encoded())
    expect(page.get_by_role("button", name="Keep photograph")).to_be_disabled()
    assert drafts.unsaved(staff.admin) == []
    page.get_by_role("slider", name="top edge").press("ArrowDown")
    page.get_by_text("The patient consents").click()
    press(page, "Keep photograph")
    page.get_by_text("Left side", exact=True).click()
    press(page, "Keep photograph")

    page.reload()
    expect(page.get_by_text("Nothing is graded until you confirm")).to_be_visible()
    expect(page.get_by_role("region", name="Result")).to_have_count(0)
    press(page, "Confirm landmarks")
    expect(page.get_by_role("region", name="Result")).to_contain_text("Good by shape alone")
    page.get_by_label("Patient ID").fill("P-001")
    page.keyboard.press("Tab")
    press(page, "Fill in the treatment from the last visit")
    press(page, "Trace scar")
    drag(page, *(np.array(drawn().scar) - (0, 18)).tolist())
    page.mouse.up()
    choose(page, "Scar: 1 proposed", "2")
    choose(page, "Colour change: 1 proposed", "1")
    expect(page.get_by_role("region", name="Result")).to_contain_text("Fair, LBC")
    page.get_by_text("Why this grade").click()
    marks = page.locator(".vega-embed").get_by_text("This patient")
    expect(marks).to_have_count(4)  # two charts, with haloes
    expect(page.get_by_role("button", name="Save and sign")).to_be_disabled()
    choose(page, "Your grade", "Good")
    save_case(page, "P-001", PASSWORD)
    case = cases.get(staff.admin, 2)
    assert (case.outcome, case.decision, case.side) == ("fair", "good", "left")
    assert set(case.files) == {DOWN, "left-side", "left-side original"}
    assert case.inputs["markings"][DOWN]["size"] == [1200, 882]

    server.restart()
    for name in ("viewer", "clinician"):
        reader, fetched = visit(server.url, name), []
        reader.on("request", lambda sent, fetched=fetched: "/files/" in sent.url and fetched.append(sent.url))
        open_page(reader, "History")
        reader.get_by_role("link", name=case.headline).click()
        reader.get_by_text("Follow-up", exact=True).click()
        expect(reader.get_by_text("Preoperative baseline")).to_be_visible()
        settle(reader)
        assert fetched == []
        expect(reader.get_by_text("Show photographs")).to_have_count(int(name == "clinician"))
    with reader.expect_response("**/files/*") as answer:
        reader.get_by_text("Show photographs").click()
    assert answer.value.ok


def test_the_editor_by_mouse_keys_and_touch(server, staff, visit):
    page = visit(server.url, "admin", has_touch=True)
    open_page(page, "Breast cosmesis")
    press(page, "Try the example")
    page.locator("[data-id=notch]").wait_for()
    start = marking(page, staff)
    nipple, end = np.array(start.landmarks.left.nipple), np.array(start.landmarks.right.contour[0])
    shown = page.locator("polyline.contour").first.get_attribute("points").replace(",", " ").split()
    np.testing.assert_allclose(
        np.array(shown, float).reshape(-1, 2), contour_curve(start.landmarks.right.contour, 8)
    )

    before = page.locator("[data-measure=UNR]").inner_text()
    drag(page, nipple, nipple - (0, 40))
    assert float(page.locator("[data-id=left-nipple]").get_attribute("cy")) == pytest.approx(
        nipple[1] - 40, abs=2
    )
    settle(page, 200)
    assert (
        drafts.get(staff.admin, drafts.unsaved(staff.admin)[0].id).state["work"]["visit"]["markings"][DOWN][
            "landmarks"
        ]["left"]["nipple"]
        == nipple.tolist()
    )
    page.mouse.up()
    moved = marking(page, staff).landmarks.left.nipple
    assert moved == pytest.approx(nipple - (0, 40), abs=2)
    assert page.locator("[data-measure=UNR]").inner_text() != before
    for _ in range(5):
        page.keyboard.press("ArrowLeft")
    assert marking(page, staff).landmarks.left.nipple == pytest.approx((moved[0] - 5, moved[1]))
    press(page, "Remove this point")
    expect(page.locator("[data-measure]")).to_have_count(4)
    for _ in range(7):
        page.get_by_role("button", name="Undo").click()
    assert marking(page, staff) == start

    fingers = page.context.new_cdp_session(page)

    def touch(kind, *points):
        spots = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(points)]
        fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": spots})

    touch("Start", on_screen(page, end))
    touch("Move", on_screen(page, end + np.array([0, 60])))
    touch("End")
    retraced = marking(page, staff)
    contour = np.array(retraced.landmarks.right.contour)
    assert contour[0] == pytest.approx(end + np.array([0, 60]), abs=2)
    assert contour[1, 1] > contour[0, 1] + 15  # the next point was moved along, out of the way
    picture = page.get_by_role("application")
    width = float(picture.get_attribute("viewBox").split()[2])
    x, y = on_screen(page, nipple)
    touch("Start", (x, y), (x - 60, y))
    touch("Move", (x + 30, y), (x - 90, y))
    touch("End")
    assert float(picture.get_attribute("viewBox").split()[2]) == pytest.approx(width / 2, rel=0.05)
    assert marking(page, staff) == retraced

    press(page, "Fit")
    press(page, "Straighten")
    page.get_by_role("slider", name="Turn").fill("6")
    expect(page.get_by_role("button", name="Confirm as it is")).to_be_visible()
    press(page, "Undo")
    press(page, "Scale")
    page.get_by_label("Source of the scale").select_option("ruler")
    page.get_by_label("Distance in cm").fill("100")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The scale looks wrong")).to_be_visible()

    press(page, "Place by clicks")
    truth = drawn().landmarks
    right, left = truth.right, truth.left
    for point in (truth.notch, right.nipple, None, *right.contour[::16], *left.contour[::-16], truth.mark):
        page.touchscreen.tap(*on_screen(page, point)) if point else press(page, "There is none")
    placed = marking(page, staff).landmarks
    assert placed.left.nipple is None
    np.testing.assert_allclose(placed.left.contour, left.contour, atol=12)
    page.get_by_role("button", name="BOD").click()
    expect(page.locator("polyline.area").first).to_be_visible()


def test_unsure_detection_asks_for_clicks_and_the_other_sections_open(page):
    open_page(page, "Breast cosmesis")
    send(page, encoded(np.full((600, 800, 3), 128, np.uint8)))
    page.get_by_text("The patient consents").click()
    press(page, "Keep photograph")
    expect(page.get_by_text("1 of 8: click the sternal notch")).to_be_visible()
    expect(page.get_by_role("button", name="Save unsigned")).to_be_disabled()
    press(page, "Photographs")
    send(page, encoded())
    page.get_by_text("Front, arms down (replaces").click()
    press(page, "Keep photograph")
    press(page, "Confirm landmarks")
    expect(page.get_by_role("region", name="Result")).to_contain_text("Good")

    open_page(page, "Administration")
    page.get_by_test_id("stMain").get_by_text("Breast cosmesis").click()
    expect(page.get_by_text("Refitting needs 5 patients in each grade")).to_be_visible()
    open_page(page, "Evidence")
    page.get_by_test_id("stMain").get_by_text("Breast cosmesis").click()
    expect(page.get_by_text("mord LogisticAT")).to_be_visible()
    expect(page.get_by_text("in a GPL-3.0 repository")).to_be_visible()
