"""Time cosmesis through Python, the command and the page: `python -m benchmarks.cosmesis.speed`."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from timeit import repeat

import mord
import numpy as np
from playwright.sync_api import Locator, Page

from benchmarks import harness
from benchmarks.cosmesis.reference import solve_fixed_margin
from benchmarks.examples import torso_photograph
from benchmarks.scratch_clinic import PASSWORD, new_cookie, print_table, scratch_clinic
from medcore.cosmesis.refit import refit
from medcore.cosmesis.svm import OrdinalSVM
from training.cosmesis import graded_patients
from training.data import shared_data

Row = tuple[str, ...]


def fits() -> Iterator[Row]:
    random = np.random.default_rng(0)
    for count in (150, 1500, 15000):
        features = random.normal(size=(count, 7))
        ranks = np.digitize(features[:, :3].sum(axis=1) + random.normal(size=count), [-2, 0, 2])
        ours, general, peer = (
            min(repeat(fit, timer=time.process_time, number=1, repeat=5))
            for fit in (
                partial(OrdinalSVM().fit, features, ranks),
                partial(solve_fixed_margin, features, ranks, 1.0),
                partial(mord.LogisticAT().fit, features, ranks),
            )
        )
        yield f"{count:,}", f"{ours * 1000:.1f} ms", f"{general / ours:.1f}×", f"{peer / ours:.1f}×"


def tables() -> Iterator[Row]:
    header, _, body = (shared_data() / "cosmesis" / "landmarks.csv").read_text().partition("\n")
    scores = np.random.default_rng(0).uniform(0, 3, (50_000, 3))
    inputs = {
        "960 rows of landmarks": f"{header}\n{body}",
        "9,600 rows of landmarks": f"{header}\n{body * 10}",
        "50,000 rows of LBC and scores": "lbc,scar,colour\n"
        + "".join(f"{a:.2f},{b:.0f},{c:.0f}\n" for a, b, c in scores),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in inputs.items():
            (table := Path(folder, "table.csv")).write_text(text)
            run = partial(
                subprocess.run, [harness.MEDCORE, "cosmesis", table], check=True, capture_output=True
            )
            yield f"`medcore cosmesis`, {name}", _seconds(run)
    cases = graded_patients().query("annotator == 1")
    cases = cases.assign(scar=scores[: len(cases), 1].round(), colour=scores[: len(cases), 2].round())
    yield f"Refit with Table III, {len(cases)} patients", _seconds(partial(refit, cases))


def journey(page: Page, megapixels: int) -> dict[str, str]:
    """Time each step from the click until its result is on screen."""
    times = {}

    def step(name: str, act: Callable[[], object], result: Locator) -> None:
        start = time.perf_counter()
        act()
        result.wait_for()
        times[name] = f"{time.perf_counter() - start:.2f} s"
        harness.settle(page)

    def button(name: str) -> Locator:
        return page.get_by_role("button", name=name)

    def choose(group: str, option: str) -> None:
        page.get_by_role("radiogroup", name=group).get_by_role("radio", name=option).click()

    def move_an_end() -> None:
        page.locator("[data-id=right-0]").click()
        page.keyboard.press("Shift+ArrowDown")

    photograph = torso_photograph(megapixels)
    harness.open_page(page, "Breast cosmesis")
    file = {"name": photograph.name, "mimeType": "image/jpeg", "buffer": photograph.data}
    send = partial(page.locator("input[type=file]").set_input_files, file)  # type: ignore[arg-type]
    step("Upload to crop", send, page.get_by_role("slider", name="top edge"))
    page.get_by_text("The patient consents").click()
    harness.settle(page)
    step("Keep to proposed landmarks", button("Keep photograph").click, page.locator("[data-id=notch]"))
    step("Retrace a contour", move_an_end, page.locator(".editor:not(.waiting)"))
    choose("Treated breast", "Left")
    harness.settle(page)
    step(
        "Confirm to grade and colour",
        button("Confirm landmarks").click,
        page.get_by_role("region", name="Result"),
    )
    step("Score to decision planes", partial(choose, "Scar", "1"), page.get_by_text("difference, LBC (cm)"))
    choose("Your grade", "Good")
    page.get_by_label("Patient ID").fill("P-001")
    page.keyboard.press("Tab")
    harness.settle(page)
    step("Save to case", button("Save unsigned").click, page.get_by_text("Show photographs"))
    return times


def browser_rows() -> list[Row]:
    with scratch_clinic() as folder:
        new_cookie("benchmark")
        with harness.Server(folder) as server, harness.chromium() as browser:
            page = browser.new_page(viewport=harness.DESKTOP)  # type: ignore[arg-type]
            harness.sign_in(page, server.url, "benchmark", PASSWORD)
            runs = [journey(page, megapixels) for megapixels in (3, 12, 48)]
    return [(name, *(run[name] for run in runs)) for name in runs[0]]


def _seconds(work: Callable[[], object]) -> str:
    return f"{repeat(work, number=1, repeat=1)[0]:.1f} s"


def main() -> None:
    print_table(("Rows", "`OrdinalSVM.fit`", "Clarabel takes", "mord takes"), list(fits()))
    print()
    print_table(("Job", "Time"), list(tables()))
    print()
    print_table(("Page action", "3 MP, first case", "12 MP", "48 MP"), browser_rows())


if __name__ == "__main__":
    main()
