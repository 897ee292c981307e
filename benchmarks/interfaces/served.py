"""The same jobs through a running server. Memory is the whole server's."""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import httpx
from playwright.sync_api import Page

from benchmarks import examples, harness
from benchmarks.harness import Server
from benchmarks.interfaces import meter
from benchmarks.interfaces.jobs import BATCH, BATCH_SIZES, SIZES, Inputs, Row, batch, unseen
from benchmarks.scratch_clinic import PASSWORD
from clinic.methods import KINDS, method
from clinic.records import Upload

_WARM_UP_S = 8
_SAVE_BATCH = "Confirm patients and eyes"


def start_up(folder: Path) -> Iterator[Row]:
    def once() -> meter.Cost:
        start = time.perf_counter()
        with Server(folder) as server:

            def until_shown() -> float:
                httpx.get(f"{server.url}/sign-in", trust_env=False, timeout=60).raise_for_status()
                return time.perf_counter() - start

            return meter.watched(server.process.pid, until_shown)

    yield "Launch to the sign-in page", "command", str(meter.median(once)), ""


def api(folder: Path, token: str, inputs: Inputs) -> Iterator[Row]:
    headers = {"authorization": f"Bearer {token}"}
    with (
        Server(folder) as server,
        httpx.Client(
            base_url=f"{server.url}/api/v1", headers=headers, trust_env=False, timeout=300
        ) as client,
    ):
        time.sleep(_WARM_UP_S)
        made: list[int] = []

        def cost(action: Callable[[], object]) -> str:
            return str(
                meter.median(lambda: meter.watched(server.process.pid, partial(meter.seconds, action)))
            )

        def submit(kind: str, file: Upload) -> None:
            options = json.dumps({"consent": True} if kind == "cosmesis" else {})
            answer = client.post("/cases", **examples.request(kind, unseen(file), options=options))
            made.append(answer.raise_for_status().json()[0]["case"]["id"])

        def fetch(part: str, case_ids: list[int]) -> None:
            client.get(f"/cases/{case_ids.pop()}/{part}").raise_for_status()

        files = inputs.files | {"fna": (examples.fna_table(2), examples.fna_table(20))}
        for kind, job in (SIZES | {"fna": "FNA, 2 and 20 rows"}).items():
            yield job, "API: submit", *(cost(partial(submit, kind, file)) for file in files[kind])
            halves = made[-2 * meter.REPEATS : -meter.REPEATS], made[-meter.REPEATS :]
            for name, part in (("PDF", "report?photographs=true"), ("FHIR", "fhir")):
                yield job, f"API: {name}", *(cost(partial(fetch, part, list(ids))) for ids in halves)


def pages(folder: Path, name: str, inputs: Inputs) -> Iterator[Row]:
    with Server(folder) as server, harness.chromium() as browser:
        time.sleep(_WARM_UP_S)
        page = browser.new_page(viewport=harness.DESKTOP)  # type: ignore[arg-type]
        harness.sign_in(page, server.url, name, PASSWORD)

        def cost(prepare: Callable[[], object], act: Callable[[], object]) -> str:
            def once() -> meter.Cost:
                prepare()
                harness.settle(page)
                return meter.watched(server.process.pid, partial(harness.seconds_to_draw, page, act))

            return str(meter.median(once))

        def send(file: Upload) -> None:
            # From a path, since Playwright passes bytes through the page's own thread.
            (path := folder.with_name(file.name)).write_bytes(unseen(file).data)
            page.locator("input[type=file]").first.set_input_files(path)

        def afresh(kind: str) -> None:
            if (uncropped := page.get_by_role("button", name="Cancel", exact=True)).count():
                uncropped.click()
                harness.settle(page)
            harness.open_page(page, "Home")
            page.get_by_test_id("stMain").get_by_role("link", name=method(kind).title).first.click()
            page.locator("input[type=file]").first.wait_for(state="attached")

        def consented(file: Upload) -> None:
            afresh("cosmesis")
            send(file)
            page.get_by_text("The patient consents").click()

        def ready_to_sign(kind: str) -> None:
            afresh(kind)
            send(examples.upload(kind))
            page.get_by_label("Patient ID").fill(f"S-{time.monotonic_ns()}")
            page.get_by_label("Your password, to sign").fill(PASSWORD)

        def screen(size: int) -> None:
            paths = batch(inputs.files["fundus"][0], size, folder.parent)
            page.locator("input[type=file]").first.set_input_files(paths)
            page.get_by_role("button", name=_SAVE_BATCH).wait_for()

        def screened(size: int) -> None:
            afresh("fundus")
            screen(size)

        menu = page.get_by_test_id("stSidebarNav")
        for title in (
            "Home",
            *(method(kind).title for kind in KINDS),
            "Worklist",
            "History",
            "Overview",
            "Evidence",
        ):
            away = partial(harness.open_page, page, "Your account")
            yield f"Switch to {title}", "page", cost(away, menu.get_by_role("link", name=title).click), ""
        for kind in KINDS:
            uploads = (cost(partial(afresh, kind), partial(send, file)) for file in inputs.files[kind])
            yield SIZES[kind], "page: upload", *uploads
        keep = _button(page, "Keep photograph")
        yield (
            SIZES["cosmesis"],
            "page: landmarks",
            *(cost(partial(consented, f), keep) for f in inputs.files["cosmesis"]),
        )
        for kind in ("fna", "fundus"):
            signing = cost(partial(ready_to_sign, kind), _button(page, "Save and sign"))
            yield f"Sign and show a case: {method(kind).title}", "page", signing, ""
        yield (
            BATCH,
            "page: upload",
            *(cost(partial(afresh, "fundus"), partial(screen, n)) for n in BATCH_SIZES),
        )
        yield (
            BATCH,
            "page: save",
            *(cost(partial(screened, n), _button(page, _SAVE_BATCH)) for n in BATCH_SIZES),
        )


def _button(page: Page, name: str) -> Callable[[], None]:
    return page.get_by_role("button", name=name).click
