import os
import subprocess
import sys
import sysconfig
import venv
import zipfile

from playwright.sync_api import expect

from benchmarks import examples, harness
from tests.conftest import ROOT

MAX_WEIGHTS_BYTES = 25_000_000


def test_a_wheel_installed_elsewhere_runs_every_command_and_the_dashboard(staff, data_dir, tmp_path, visit):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        files = archive.infolist()
    assert {file.filename.split("/")[0].split("-")[0] for file in files} == {"medcore"}
    assert sum(file.file_size for file in files if "/weights/" in file.filename) <= MAX_WEIGHTS_BYTES

    venv.create(elsewhere := tmp_path / "elsewhere")
    pip = [sys.executable, "-m", "pip", "--python", elsewhere / "bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", "--no-index", wheel], check=True)
    # It borrows this environment's libraries, but not the link from them to the checkout.
    (next(elsewhere.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    medcore, clean = str(elsewhere / "bin/medcore"), {"PYTHONPATH": ""}

    def output(*arguments):
        options = {"cwd": tmp_path, "env": os.environ | clean, "text": True}
        return subprocess.check_output([medcore, *arguments], **options)

    for kind in ("fna", "fundus"):
        (tmp_path / examples.upload(kind).name).write_bytes(examples.upload(kind).data)
    (tmp_path / "scores.csv").write_text("id,lbc,scar,colour\n007,6,3,3\n")
    assert ",malignant" in output("fna", "masses.csv")
    assert ",poor" in output("cosmesis", "scores.csv")
    output("fundus", "fundus.jpg", "--out", "out")
    assert "fundus.jpg,ok," in (tmp_path / "out/results.csv").read_text()

    with harness.Server(data_dir, clean, [medcore, "serve", "--port"]) as server:
        page = visit(server.url, "admin")
        for title in ("Breast FNA", "Glaucoma screening", "Breast cosmesis", "Evidence"):
            harness.open_page(page, title)
            expect(page.get_by_role("alert").filter(has_text="went wrong")).to_have_count(0)
    assert "Uncaught" not in server.log.read_text()
