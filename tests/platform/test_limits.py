"""Past each stated limit, every interface refuses clearly. The caps are only there to stop a runaway."""

import asyncio
import csv
import os
import resource
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect
from starlette.applications import Starlette

from benchmarks import examples, harness
from benchmarks.tab import Tab
from clinic import drafts, exports, filing, history, logins
from clinic.methods.fna import laboratory
from clinic.records import Upload
from medcore.errors import InputError
from tests.intake.oversized import IMAGES, TABLES
from tests.support import pulse
from tests.support.clinic import PASSWORD
from tests.support.http import client
from web.guard import Guard
from web.routes import ROUTES

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="the caps need Linux")


def cap(process, gigabytes, cpu_s):
    resource.prlimit(process.pid, resource.RLIMIT_DATA, (int(gigabytes * 10**9),) * 2)
    resource.prlimit(process.pid, resource.RLIMIT_CPU, (cpu_s,) * 2)


def capped_command(*arguments):
    """Return the exit status and what was written to standard error."""
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}  # each BLAS thread reserves memory
    with subprocess.Popen(
        [harness.MEDCORE, *arguments], stderr=subprocess.PIPE, text=True, env=one_thread
    ) as process:
        cap(process, 1.5, 15)
        said = process.communicate()[1]
    return process.returncode, said


@pytest.fixture(scope="module")
def oversized():
    with tempfile.TemporaryDirectory() as name:  # pytest would keep these 500 MB for three runs
        folder = Path(name)
        for file, (make, _) in (IMAGES | TABLES).items():
            (folder / file).write_bytes(make())
        yield folder


@pytest.fixture
def capped_server(server):
    cap(server.process, 3, 120)
    yield server
    assert server.process.poll() is None
    assert "MemoryError" not in server.log.read_text()


@pytest.mark.parametrize("name", TABLES)
def test_the_command_refuses_a_table_in_one_line(oversized, name):
    status, said = capped_command("fna", oversized / name)
    assert (status, said.count("\n")) == (1, 1), said
    assert TABLES[name][1] in said


@pytest.mark.parametrize(
    ("command", "make", "cause"),
    [
        ("fna", lambda: examples.fna_table(1).data + (b"1," * 29 + b"1\n") * 120_000, "120,000 rows"),
        ("fna", lambda: (b"1," * 499 + b"1\n") * 12_001, "6,000,000 cells"),
        ("cosmesis", lambda: b"lbc,scar,colour\n" + b"1.5,1,0\n" * 50_001, "50,000 rows"),
        ("cosmesis", lambda: b"lbc," * 500 + b"lbc\n", "500 columns"),
    ],
)
def test_the_command_refuses_one_more_than_the_limit(tmp_path, command, make, cause):
    (tmp_path / "table.csv").write_bytes(make())
    status, said = capped_command(command, tmp_path / "table.csv")
    assert (status, said.count("\n"), cause in said) == (1, 1, True), said


def test_the_command_gives_each_oversized_photograph_its_row(oversized, tmp_path):
    status, said = capped_command("fundus", *(oversized / name for name in IMAGES), "--out", tmp_path)
    assert (status, said.count("\n")) == (0, 1), said
    rows = csv.DictReader((tmp_path / "results.csv").read_text().splitlines())
    for row, (_, cause) in zip(rows, IMAGES.values(), strict=True):
        assert (row["status"], cause in row["reason"]) == ("unreadable", True), row


def test_the_api_refuses_each_oversized_file_and_request(capped_server, oversized, staff):
    with client(capped_server.url, "clinician") as caller:

        def refusal(status, **request):
            answer = caller.post("/api/v1/cases", **request)
            assert answer.status_code == status, answer.text
            return answer.json()["detail"]

        for kind, files in (("fna", TABLES), ("fundus", IMAGES), ("cosmesis", IMAGES)):
            for name, (_, cause) in files.items():
                file = Upload(name, (oversized / name).read_bytes())
                assert cause in refusal(422, **examples.request(kind, file)), (kind, name)
        assert "20 at most" in refusal(422, **examples.request("fna", examples.fna_table(21)))
        assert "100 MB" in refusal(413, **examples.request("fna", Upload("file", bytes(102 * 2**20))))
        form = examples.request("fna")
        assert "at most 4 files" in refusal(422, data=form["data"], files=form["files"] * 5)
        assert "Too many files" in refusal(400, data=form["data"], files=form["files"] * 1001)
        assert "Content-Length" in refusal(411, content=iter([b"no declared length"]))
        assert history.unsigned_count(staff.admin) == 0
        assert caller.post("/api/v1/cases", **form).status_code == 201


def test_the_pages_refuse_each_oversized_file_and_request(capped_server, oversized):
    cookie = logins.sign_in("clinician", PASSWORD)

    def refuse(page, file, cause):
        with Tab(capped_server.url, cookie) as tab:
            tab.open(page)
            with pytest.raises(RuntimeError, match=cause):
                tab.upload(file)

    for page, files in (("fna", TABLES), ("fundus", IMAGES)):
        for name, (_, cause) in files.items():
            refuse(page, Upload(name, (oversized / name).read_bytes()), cause)
    refuse("fna", examples.fna_table(2001), "2,000 rows")
    with Tab(capped_server.url, cookie) as tab:
        tab.open("fna")
        route = f"/_stcore/upload_file/{tab.session_id}/file"
        for address, body, status, cause in (
            (route, bytes(102 * 2**20), 413, "100 MB"),
            (route, iter([b"no declared length"]), 411, "Content-Length"),
            ("/sign-in", bytes(2**14 + 1), 413, "16 kB"),
            ("/sign-in", iter([b"no declared length"]), 411, "Content-Length"),
        ):
            answer = tab.http.request("PUT" if address == route else "POST", address, content=body)
            assert (answer.status_code, cause in answer.text) == (status, True), answer.text


def test_too_many_files_are_refused_before_any_is_sent(page):
    sent = []
    page.on("request", lambda request: request.method == "PUT" and sent.append(request.url))
    harness.open_page(page, "Glaucoma screening")
    harness.upload(page, *(Upload(f"{number}.jpg", b"1") for number in range(501)))
    expect(page.locator(".mc-problem")).to_contain_text(
        "Not uploaded: 501 files. One batch holds at most 500"
    )
    assert not sent
    harness.upload(page, examples.upload("fundus"))
    expect(page.get_by_label("Patient ID")).to_be_visible()


@pytest.mark.parametrize("others", [0, 1, 3])
def test_a_file_that_the_browser_will_not_send_is_named_with_the_reason(page, tmp_path, others):
    files = [tmp_path / f"P-{number}_OD.jpg" for number in range(others)]
    for file in files:
        file.write_bytes(examples.upload("fundus").data + file.name.encode())
    with (large := tmp_path / "<b>large.tif").open("wb") as sparse:
        sparse.truncate(106 * 10**6)
    harness.open_page(page, "Glaucoma screening")
    page.locator("input[type=file]").set_input_files([large, *files])
    if others:
        expect(page.get_by_role("button", name="Start another")).to_be_visible()
    harness.settle(page)
    expect(page.locator(".mc-problem")).to_contain_text(["Not uploaded: <b>large.tif. File must be 100"])


def test_batches_and_exports_stop_at_their_limits(staff, monkeypatch):
    files = {str(n): Upload("a", b"1") for n in range(500)}
    draft_id = drafts.start(staff.admin, "pulse", files)
    with pytest.raises(InputError, match="at most 500 files"):
        drafts.update(staff.admin, draft_id, put={"one more": files["0"]})
    with pytest.raises(InputError, match="2,000 cases"):
        filing.save(staff.admin, draft_id, [pulse.case(item=str(n)) for n in range(2001)])
    with pytest.raises(InputError, match="5,000 rows"):
        laboratory.upload(staff.admin, examples.fna_table(5001))
    filing.save(staff.admin, draft_id, [pulse.case(item=str(n)) for n in range(3)])
    monkeypatch.setattr(exports, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="at most 2 rows"):
        exports.history(staff.admin, history.CaseFilter())


def test_a_large_upload_never_touches_the_temporary_folder(staff, monkeypatch, tmp_path):
    async def submit():
        transport = httpx.ASGITransport(Guard(Starlette(routes=ROUTES)))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as caller:
            caller.headers["authorization"] = f"Bearer {logins.create_api_token(staff.admin, 'test')}"
            file = {"files": ("pulse.txt", b"60" + b" " * 5_000_000)}
            return await caller.post("/api/v1/cases", data={"kind": "pulse", "patient": "P-001"}, files=file)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with ThreadPoolExecutor() as pool:  # Playwright may hold this thread's event loop
        assert pool.submit(asyncio.run, submit()).result().status_code == 201
