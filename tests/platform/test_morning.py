"""One clinic morning, from an empty clinic to signed reports, with a mouse and with fingers."""

import csv
import io
from datetime import date

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from benchmarks import examples, harness
from clinic import cases, drafts, history, logins
from clinic.methods.fundus import screening
from clinic.records import Upload
from tests.fna.tables import CLEAR_BENIGN, CLEAR_CANCER, FEATURES, as_csv, frame
from tests.support.clinic import PASSWORD

SCREENS = {"desktop": {}, "tablet": {"viewport": {"width": 820, "height": 1180}, "has_touch": True}}
# Whatever is cut off sideways, unless it is in a table that is meant to scroll.
CLIPPED = """() => {
    const main = document.querySelector('[data-testid="stMain"]');
    const labels = "p, h1, h2, td, small, label, button, a, input, select";
    const cutOff = (element) => {
        const { right, width } = element.getBoundingClientRect();
        for (let box = element; width > 1 && box !== main.parentElement; box = box.parentElement) {
            if (getComputedStyle(box).overflowX === "visible" || box.clientWidth <= 1) continue;
            if (right > box.getBoundingClientRect().right + 1) return true;
        }
        const shortens = getComputedStyle(element).textOverflow === "ellipsis";
        return shortens && width > 1 && element.scrollWidth > width + 1;
    };
    return [...main.querySelectorAll(labels)]
        .filter((each) => !each.closest('.mc-scroll:not(.mc-cases), canvas, [aria-hidden="true"]'))
        .filter(cutOff)
        .map((each) => each.outerHTML.slice(0, 200));
}"""


class Clinician:
    """Works a page with the mouse or, on a touch screen, with fingers alone."""

    def __init__(self, page, touch):
        self.page = page
        self.fingers = page.context.new_cdp_session(page) if touch else None

    def settle(self):
        harness.settle(self.page, 100)

    def look(self, at):
        expect(at.first).to_be_visible()
        self.settle()
        assert self.page.evaluate(CLIPPED) == []

    def hit(self, target, **options):
        (target.tap if self.fingers else target.click)(**options)
        self.settle()

    def press(self, name, role="button"):
        self.hit(self.page.get_by_role(role, name=name).first)

    def choose(self, group, option):
        self.hit(self.page.get_by_role("radiogroup", name=group).get_by_role("radio", name=option))

    def open(self, title):
        self.hit(self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title))
        self.look(self.page.get_by_role("heading", name=title, level=1))

    def enter(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Tab")
        self.settle()

    def drag(self, handle, dx, dy):
        x, y = middle(handle)
        if self.fingers:  # one flick, after which the next tap must still count
            self.swipe([(x, y)], [(x + dx, y + dy)])
        else:
            self.page.mouse.move(x, y)
            self.page.mouse.down()
            self.page.mouse.move(x + dx, y + dy, steps=2)
            self.page.mouse.up()

    def swipe(self, start, *moves):
        steps = [("touchStart", start), *(("touchMove", places) for places in moves), ("touchEnd", [])]
        for kind, places in steps:
            points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(places)]
            self.fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def sign(self, button, password=PASSWORD):
        self.page.get_by_label("Your password, to sign").fill(password)
        self.hit(self.page.get_by_role("button", name=button, exact=True))

    def report(self):
        address = self.page.get_by_role("link", name="Report (PDF)").evaluate("link => link.href")
        (sheet,) = PdfReader(io.BytesIO(self.page.request.get(address).body())).pages
        return sheet.extract_text()


def middle(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.mark.parametrize("screen", SCREENS)
def test_a_clinic_morning(screen, data_dir, visit, shared):
    with harness.Server(data_dir) as server:
        page, errors = visit(server.url, **SCREENS[screen]), []
        page.on("pageerror", lambda error: errors.append(error))
        me = Clinician(page, screen == "tablet")
        set_up(me, server.url)
        actor = logins.identify(logins.sign_in("first", PASSWORD))
        screen_a_dozen_photographs(me, actor, shared)
        sign_from_the_worklist(me)
        score_a_table_and_mend_its_bad_row(me, actor)
        grade_a_visit_and_its_follow_up(me, actor)
        find_it_all_again(me, actor)
        if me.fingers:
            scroll_a_wide_table(me)
    assert errors == []
    assert "Traceback" not in server.log.read_text()


def set_up(me, url):
    page = me.page
    page.goto(url)
    for label, text in (("Name", "first"), ("New password", PASSWORD), ("Repeat it", PASSWORD)):
        page.get_by_label(label).fill(text)
    page.keyboard.press("Enter")
    me.look(page.get_by_text("No cases yet"))
    page.wait_for_function("window.preloading?.then(() => true)")
    page.evaluate("performance.clearResourceTimings()")


def screen_a_dozen_photographs(me, actor, shared):
    page = me.page
    paths = sorted((shared / "data/fundus/papila/images").iterdir())[:12]
    names = [f"G-{n // 2 + 1}_{path.stem[-2:]}.jpg" for n, path in enumerate(paths)]
    names[-1] = "IMG_0012.jpg"
    me.open("Glaucoma screening")
    harness.upload(page, *map(Upload, names, (path.read_bytes() for path in paths)))
    rows = page.locator(".mc-batch li")
    me.look(rows)
    me.enter("Patient for IMG_0012.jpg", "G-6")
    page.get_by_label("Eye in IMG_0012.jpg").select_option("OS")
    expect(rows).to_have_count(6)
    me.settle()

    corrected = [row.get_by_label("Patient for").first.input_value() for row in rows.all()[-2:]]
    me.hit(rows.nth(4).get_by_role("button", name="Open"))
    for patient, then in zip(corrected, ("Next case", "Back to the batch"), strict=True):
        expect(page.get_by_text(f"Patient {patient}")).to_be_in_viewport()
        me.look(page.locator(".vega-embed svg.marks"))
        top = page.get_by_role("button", name="Point 1 of the cup").first
        if me.fingers:
            pinch(me, top)
        me.drag(top, 0, 20)
        expect(page.locator(".viewer .readout").first).to_contain_text("clinician's outline")
        me.settle()
        me.press(then)
    expect(page.get_by_role("img", name="Corrected disc")).to_have_count(2)
    me.look(rows)
    me.press("save 6 cases")
    me.look(page.get_by_text("6 awaiting signature"))

    for patient in (f"G-{n}" for n in range(1, 7)):
        (case,) = cases.visits(actor, patient, "fundus")
        eyes = {each.eye: each for each in screening.of_case(case).photographs.values()}
        assert (eyes["OD"].corrected is not None, eyes["OS"].corrected) == (patient in corrected, None)
        if patient in corrected:
            assert eyes["OD"].corrected.vcdr < eyes["OD"].automatic.vcdr


def pinch(me, handle):
    (x, y), picture = middle(handle), me.page.locator(".viewer svg").first
    view = picture.get_attribute("viewBox")
    me.swipe([(x, y), (x + 80, y)], [(x - 5, y), (x + 85, y)])
    expect(picture).not_to_have_attribute("viewBox", view)
    expect(me.page.locator(".viewer .readout").first).not_to_contain_text("clinician")


def sign_from_the_worklist(me):
    page = me.page
    first, second = page.locator(".mc-cases [data-page=patient]").all_inner_texts()[:2]
    me.hit(page.locator(".mc-open").first)
    me.look(page.get_by_role("heading", name=first))
    # The form is at the foot of the page, and the answer to it must not appear out of sight.
    me.sign("Sign", "mistyped")
    expect(page.get_by_text("The password is wrong")).to_be_in_viewport()
    me.sign("Sign")
    expect(page.get_by_text("Signed by first")).to_be_in_viewport()
    printed = me.report()
    assert all(words in printed for words in (first, "Signed by first")) and "PRELIMINARY" not in printed
    me.press("Next to sign (5)")
    me.look(page.get_by_role("heading", name=second))


def score_a_table_and_mend_its_bad_row(me, actor):
    page = me.page
    table = frame([CLEAR_CANCER, CLEAR_BENIGN, CLEAR_CANCER], patient=["F-1", "F-2", "F-3"], side="L")
    table.loc[0, "area_mean"] = None
    me.open("Breast FNA")
    harness.upload(page, Upload("aspirates.csv", as_csv(table)))
    me.look(page.locator(".vega-embed canvas"))
    large = """performance.getEntriesByType("resource")
        .filter((each) => each.name.endsWith(".js") && each.decodedBodySize > 100000)
        .map((each) => each.name)"""
    assert page.evaluate(large) == [], "the code for charts and tables was to be fetched on the home page"
    me.hit(page.get_by_text("Match to patients and save"))
    me.look(page.get_by_text("To mend a row that was not scored"))
    me.hit(page.get_by_test_id("stDataFrame"), position={"x": 35, "y": 49})
    expect(page.get_by_text("each as an unsigned case: 3.")).to_be_visible()
    me.press("Save to patients")
    me.look(page.get_by_text("8 awaiting signature"))

    me.hit(page.get_by_role("row").filter(has_text="F-1").locator(".mc-open"))
    me.look(page.get_by_role("region", name="Result").get_by_text("area_mean"))
    me.press("Correct")
    page.get_by_label("Area, mean").fill(str(FEATURES[CLEAR_CANCER, 3]))
    me.press("Score again")
    expect(page.get_by_text("Likely malignant")).to_be_in_viewport()
    me.look(page.get_by_text("Likely malignant"))
    me.sign("Save and sign")
    me.look(page.get_by_text("Signed by first"))
    assert "Likely malignant" in me.report()
    stored = [cases.visits(actor, f"F-{n}", "fna")[0] for n in (1, 2, 3)]
    assert [(case.outcome, case.side, case.locked) for case in stored] == [
        ("malignant", "left", True),
        ("benign", "left", False),
        ("malignant", "left", False),
    ]


def grade_a_visit_and_its_follow_up(me, actor):
    page, last_year = me.page, date.today().year - 1

    def bring_a_photograph():
        me.open("Breast cosmesis")
        harness.upload(page, examples.upload("cosmesis"))
        edge = page.get_by_role("slider", name="top edge")
        me.look(edge)
        me.drag(edge, 0, 10)
        me.hit(page.get_by_text("The patient consents"))
        me.press("Keep photograph")
        me.look(page.locator("[data-id=notch]"))

    def grade(as_what):
        me.press("Confirm landmarks")
        me.choose("Your grade", as_what)
        me.look(page.get_by_role("region", name="Result"))
        me.sign("Save and sign")
        me.look(page.get_by_text("Signed by first"))

    bring_a_photograph()
    me.choose("Treated breast", "Left")
    me.enter("Patient ID", "C-1")
    page.get_by_role("spinbutton", name="year, Date", exact=True).press("ArrowDown")
    page.get_by_label("Notes").focus()
    me.settle()
    grade("Good")

    bring_a_photograph()
    me.drag(page.locator("[data-id=left-nipple]"), 0, -20)
    me.enter("Patient ID", "C-1")
    me.press("Fill in the treatment from the last visit")
    expect(page.get_by_text("This visit", exact=True)).to_be_visible()
    grade("Fair")
    assert "Fair" in me.report()
    before, now = cases.visits(actor, "C-1", "cosmesis")
    assert [(case.taken_on.year, case.side, case.decision) for case in (before, now)] == [
        (last_year, "left", "good"),
        (last_year + 1, "left", "fair"),
    ]
    markings = [case.inputs["markings"]["arms-down"] for case in (before, now)]
    assert markings[1]["landmarks"]["left"]["nipple"][1] < markings[0]["landmarks"]["left"]["nipple"][1] - 10
    assert markings[1]["size"][1] < examples.phantom.example().image.shape[0]


def find_it_all_again(me, actor):
    page, rows = me.page, me.page.locator(".mc-cases tbody tr")
    assert (drafts.unsaved(actor), history.unsigned_count(actor)) == ([], 7)
    me.open("Worklist")
    expect(rows).to_have_count(7)
    me.open("History")
    expect(rows).to_have_count(11)
    expect(rows.filter(has=page.get_by_role("cell", name="Signed", exact=True))).to_have_count(4)
    page.get_by_role("textbox", name="Patient").fill("c-1")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(2)
    me.press("Export")
    with page.expect_download() as download:
        me.press("CSV", "link")
    exported = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert [row["patient"] for row in exported] == ["C-1", "C-1"]
    page.keyboard.press("Escape")
    me.hit(rows.first.locator(".mc-open"))
    me.hit(page.get_by_text("Follow-up", exact=True))
    me.look(page.get_by_text("Measures over time"))


def scroll_a_wide_table(me):
    me.open("Evidence")
    me.hit(me.page.get_by_test_id("stMain").get_by_text("Glaucoma screening"))
    me.look(me.page.get_by_role("columnheader", name="Cup Dice"))
    table = me.page.locator(".mc-scroll").filter(has_text="Cup Dice").first
    last, (x, y) = table.get_by_role("columnheader").last, middle(table)
    expect(last).not_to_be_in_viewport(ratio=0.9)
    me.swipe(*([(x + dx, y)] for dx in range(250, -251, -50)))
    expect(last).to_be_in_viewport(ratio=0.9)
