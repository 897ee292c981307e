"""The FNA pages in Chromium."""

import re

import numpy as np
from playwright.sync_api import expect

from benchmarks.harness import open_page, save_case, settle
from clinic import cases, drafts, files
from medcore.fna.example import example_smear
from medcore.fna.features import LABELS
from medcore.fna.table import read_masses
from tests.fna.tables import CLEAR_BENIGN, CLEAR_CANCER, FEATURES, as_csv, frame, laboratory
from tests.support.clinic import PASSWORD


def upload(page, data):
    page.locator("input[type=file]").set_input_files(
        {"name": "masses.csv", "mimeType": "text/csv", "buffer": data}
    )


def choose(page, label, option):
    settle(page)
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def press(page, name):
    settle(page)  # during a run, a button that has moved is on the page twice
    page.get_by_role("button", name=name).click()


def result(page):
    return page.get_by_label("Result", exact=True)


def test_a_table_is_scored_explained_saved_and_found_after_a_restart(page, server, staff):
    open_page(page, "Breast FNA")
    upload(page, as_csv(frame().drop(columns="area_se")))
    expect(page.get_by_role("alert")).to_contain_text("missing: area_se")
    ids, patients = ["007", "![](http://localhost/x)", "blank"], ["P-001", "P-002", "P-003"]
    table = frame([CLEAR_BENIGN, CLEAR_CANCER, 0], id=ids, patient=patients, side=["L", "R", "R"])
    table.loc[2, "area_mean"] = None
    upload(page, as_csv(table, sep=";", decimal=","))
    expect(result(page)).to_contain_text("Likely malignant: >99%")
    expect(page.locator(".vega-embed canvas")).to_have_count(3)
    settle(page)
    space = page.locator(".vega-embed canvas").first
    highlighting_the_cancer = space.screenshot()
    grid = page.get_by_test_id("stDataFrame").bounding_box()
    page.mouse.click(grid["x"] + 16, grid["y"] + 105, delay=100)
    expect(result(page)).to_contain_text("Likely benign: <1%")
    choose(page, "Yokohama category", "Suspicious for malignancy")
    expect(page.get_by_role("alert")).to_contain_text("Disagreement")
    assert space.screenshot() != highlighting_the_cancer

    page.reload()
    page.get_by_text("Match to patients and save").click()
    expect(page.get_by_role("alert")).to_contain_text("disagrees with the model for: 007")
    page.get_by_role("button", name="Save to patients").dblclick()
    expect(page.get_by_text("Not ticked: 1. Already saved: 2.")).to_be_visible()
    settle(page)
    press(page, "Finish without the rest")
    page.get_by_role("heading", name="Worklist", level=1).wait_for()
    assert drafts.unsaved(staff.admin) == cases.visits(staff.admin, "P-003", "fna") == []
    (case,) = cases.visits(staff.admin, "P-001", "fna")
    assert (case.side, case.decision, case.inputs["mass"]) == ("left", "suspicious", "007")
    assert b"P-002" not in files.read(staff.admin, case.files["table"].id).data

    server.restart()
    page.goto(f"{server.url}/history")
    page.get_by_text(re.compile("Likely benign: <1%")).click()
    expect(page.get_by_text("Disagreement")).to_be_visible()
    expect(page.locator(".vega-embed canvas")).to_have_count(3)


def test_one_mass_is_typed_signed_and_amended_and_the_example_and_evidence_open(page, staff):
    open_page(page, "Breast FNA")
    page.get_by_text("Type or paste one mass").click()
    page.get_by_label(LABELS[0]).fill(str(FEATURES[CLEAR_CANCER, 0]))
    press(page, "Score the typed mass")
    expect(page.get_by_role("alert")).to_contain_text("Still blank: Texture, mean")
    page.reload()
    page.get_by_text("Type or paste one mass").click()
    for label, value in zip(LABELS[1:], FEATURES[CLEAR_CANCER, 1:], strict=True):
        page.get_by_label(label).fill(str(value).replace(".", ","))
    press(page, "Score the typed mass")
    expect(result(page)).to_contain_text("Likely malignant")
    page.get_by_label("Accession number").fill("A-17")
    save_case(page, "P-001", PASSWORD)

    press(page, "Amend")
    page.get_by_text("Correct the values").click()
    page.get_by_label("Texture, mean").fill("22")
    press(page, "Score again")
    expect(result(page)).not_to_contain_text("training cases")
    page.get_by_label("Reason for the amendment").fill("Texture mistyped")
    page.get_by_label("Your password, to sign").fill(PASSWORD)
    press(page, "Sign amendment")
    page.get_by_role("link", name="Report (PDF)").wait_for()
    (case,) = cases.visits(staff.admin, "P-001", "fna")
    assert (case.status, case.inputs["accession"], case.inputs["features"]["texture_mean"]) == (
        "amended",
        "A-17",
        22,
    )

    open_page(page, "Breast FNA")
    press(page, "Try the example")
    choose(page, "Method", "The paper's method")
    expect(page.get_by_text("LDA", exact=True)).to_be_visible()
    open_page(page, "Evidence")
    expect(page.get_by_role("columnheader", name="Logistic regression")).to_be_visible()
    page.get_by_text("The paper, reproduced").click()
    expect(page.locator(".vega-embed canvas")).to_have_count(4)


def test_nuclei_are_clicked_dragged_traced_and_exported(page, staff):
    open_page(page, "Breast FNA")
    page.get_by_text("Measure a micrograph").click()
    press(page, "Try a drawn smear")
    picture, (image, truth) = page.get_by_label("Micrograph", exact=True), example_smear()
    expect(picture.locator("image")).to_be_visible()
    settle(page)
    box = picture.bounding_box()
    on_screen = [each * box["width"] / image.shape[1] + (box["x"], box["y"]) for each in truth]

    def stroke(points):
        page.mouse.move(*points[0])
        page.mouse.down()
        for point in points[1:]:
            page.mouse.move(*point)
        page.mouse.up()

    def exported():
        settle(page)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the table row").click()
        return read_masses(download.value.path().read_bytes())

    for count, outline in enumerate(on_screen[:10], 1):
        page.mouse.click(*outline.mean(axis=0))
        expect(picture.locator("polygon")).to_have_count(count)
    before = exported()
    assert before.from_micrograph.all()
    handle = picture.locator("circle").first.bounding_box()
    grip = np.array([handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2])
    stroke(np.linspace(grip, 1.6 * grip - 0.6 * on_screen[9].mean(axis=0), 4))
    assert exported().features[0, 3] > before.features[0, 3]
    page.get_by_label("Trace by hand").check()
    stroke(on_screen[12][::8])
    expect(page.get_by_text("11 outlined")).to_be_visible()
    press(page, "Remove the selected nucleus")
    expect(page.get_by_text("10 outlined")).to_be_visible()

    page.get_by_text("Score and save this mass").click()
    expect(result(page)).to_contain_text("only a local model")
    save_case(page, "P-001")
    expect(picture.locator("polygon")).to_have_count(10)


def test_an_administrator_checks_trains_and_activates(page, staff):
    open_page(page, "Administration")
    page.get_by_role("radiogroup").get_by_text("Breast FNA").click()
    upload(page, as_csv(laboratory().iloc[::2]))
    choose(page, "Label that means malignant", "m")
    press(page, "Accept this check and lift the guard")
    expect(page.get_by_text("was checked on 285")).to_be_visible()
    press(page, "Train a local model")
    press(page, "Use this model")
    expect(page.get_by_text("New cases are scored by fna-local")).to_be_visible()

    open_page(page, "Breast FNA")
    page.get_by_text("Type or paste one mass").click()
    page.get_by_label("Or paste a row").fill("\n".join(map(str, FEATURES[CLEAR_BENIGN])))
    press(page, "Score the pasted mass")
    expect(result(page)).to_contain_text("Likely benign")
    save_case(page, "P-001")
    assert cases.visits(staff.admin, "P-001", "fna")[0].model_version.startswith("fna-local")
