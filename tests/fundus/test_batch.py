import csv
import shutil
import socket
import subprocess

import numpy as np
import pytest
from distributed import LocalCluster
from PIL import ExifTags, Image

from benchmarks.harness import MEDCORE
from medcore.errors import InputError, MedCoreError
from medcore.fundus import batch
from medcore.fundus.folders import find_photographs
from medcore.fundus.referral import Lines
from medcore.fundus.result import Method
from tests.fundus.files import LEFT_EYE, NOT_AN_EYE, RIGHT_EYE, dicom, encoded


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    contents = {
        "a/eye.jpg": encoded(LEFT_EYE, quality=95),
        "b/eye.jpg": encoded(RIGHT_EYE, quality=95),
        "b/IM0001": dicom(LEFT_EYE, "jpeg", PatientID="=P-001", ImageLaterality="L", StudyDate="20240131"),
        "cup.png": encoded(NOT_AN_EYE, "PNG"),
        "cut.jpg": encoded(LEFT_EYE)[:9000],
        "é.v2.JPG": encoded(np.rot90(LEFT_EYE[100:900]), quality=95, exif=turned),
        "notes.txt": b"not a photograph",
        "._eye.jpg": b"a Mac's resource fork",
    }
    root = tmp_path_factory.mktemp("day")
    for name, data in contents.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_bytes(data)
    return root


@pytest.fixture(scope="module")
def files(folder):
    return find_photographs([folder], folder / "out")[0]


@pytest.fixture(scope="module")
def plain(files, tmp_path_factory):
    """The output of one process, uninterrupted."""
    out = tmp_path_factory.mktemp("plain")
    list(batch.screen(files, out))
    return out


def contents(out):
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def rows(out):
    with (out / "results.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def run(*arguments):
    return subprocess.run([MEDCORE, "fundus", *map(str, arguments)], capture_output=True, text=True)


def interrupt(files, out, after=3, **options):
    running = batch.screen(files, out, **options)
    for _ in range(after):
        next(running)
    running.close()


@pytest.fixture
def analyses(monkeypatch):
    """The files analysed from here on."""
    seen, analyse = [], batch.analyse_file
    monkeypatch.setattr(
        batch, "analyse_file", lambda data, method: seen.append(data) or analyse(data, method)
    )
    return seen


def test_every_photograph_gets_one_row_in_order(plain, folder):
    assert [(row["file"], row["status"], bool(row["vcdr"]), bool(row["reason"])) for row in rows(plain)] == [
        (str(folder / "a/eye.jpg"), "ok", True, False),
        (str(folder / "b/IM0001"), "ok", True, False),
        (str(folder / "b/eye.jpg"), "ok", True, False),
        (str(folder / "cup.png"), "ungradable", False, True),
        (str(folder / "cut.jpg"), "unreadable", False, True),
        (str(folder / "é.v2.JPG"), "ok", True, False),
    ]


def test_files_that_share_a_name_keep_their_own_masks(plain):
    left, right = (np.array(Image.open(plain / rows(plain)[index]["mask"])) for index in (0, 2))
    assert set(np.unique(left)) == {0, 1, 2}
    assert np.nonzero(left)[1].max() < 500 < np.nonzero(right)[1].min()


def test_a_mask_is_upright(plain):
    clean, turned = (np.array(Image.open(plain / rows(plain)[index]["mask"])) for index in (0, 5))
    assert turned.shape == (800, 1000)
    assert (turned[clean[100:900] > 0] > 0).mean() > 0.95


def test_dicom_tags_fill_the_row_and_stay_text(plain):
    clean, tagged = rows(plain)[:2]
    assert (tagged["eye"], tagged["patient_id"], tagged["taken_on"]) == ("OS", "'=P-001", "2024-01-31")
    assert float(tagged["vcdr"]) == pytest.approx(float(clean["vcdr"]), abs=0.01)


def test_the_command_with_jobs_matches_one_thread(plain, folder, tmp_path):
    done = run(folder, "--out", tmp_path, "--jobs", 3)
    assert (done.returncode, done.stdout) == (0, "")
    assert "passed over: 1" in done.stderr
    assert contents(tmp_path) == contents(plain)


def test_a_dask_cluster_matches_one_process(plain, folder, tmp_path):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        done = run(folder, "--out", tmp_path, "--scheduler", cluster.scheduler_address)
        computed = cluster.scheduler.n_tasks
    assert done.returncode == 0, done.stderr
    assert computed >= 6
    assert contents(tmp_path) == contents(plain)


def test_a_scheduler_that_does_not_answer_is_refused(files, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "CLUSTER_PATIENCE_S", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            list(batch.screen(files, tmp_path, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}"))


def test_a_worker_with_another_version_is_refused():
    with pytest.raises(MedCoreError, match="another version"):
        batch._screen_one("eye.jpg", b"", "key", Method.NETWORK, Lines(), expected="another digest")


def test_an_interrupted_batch_resumes(plain, files, tmp_path, analyses):
    shutil.copy(plain / "results.csv", tmp_path)
    interrupt(files, tmp_path)
    assert not (tmp_path / "results.csv").exists()
    analyses.clear()
    list(batch.screen(files, tmp_path))
    assert analyses == [file.read_bytes() for file in files[3:]]
    assert contents(tmp_path) == contents(plain)


@pytest.mark.parametrize("change", ["photograph", "mask", "lines", "method", "model"])
def test_a_stale_result_is_never_reused(change, files, tmp_path, analyses, monkeypatch):
    photograph, out = shutil.copy(files[0], tmp_path), tmp_path / "out"
    mine = [tmp_path / "eye.jpg", files[4]]
    interrupt(mine, out, after=1)
    analyses.clear()
    if change == "photograph":
        shutil.copy(files[2], photograph)
    elif change == "mask":
        next((out / "masks").iterdir()).write_bytes(b"cut short")
    elif change == "model":
        monkeypatch.setattr(batch, "_fingerprint", lambda method: "retrained")
    options = {"lines": {"lines": Lines(vcdr=0.3)}, "method": {"method": Method.SUPERPIXEL}}.get(change, {})
    list(batch.screen(mine, out, **options))
    assert analyses[0] == mine[0].read_bytes()


def test_masks_inside_the_input_folder_are_not_screened(files, tmp_path):
    shutil.copy(files[0], tmp_path)
    list(batch.screen([tmp_path / "eye.jpg"], tmp_path))
    assert find_photographs([tmp_path], tmp_path / batch.MASKS)[0] == [tmp_path / "eye.jpg"]


def test_a_missing_file_among_others_costs_only_its_row(files, tmp_path):
    found, _ = find_photographs([tmp_path / "gone.jpg", files[0]], tmp_path)
    assert [row["status"] for row in batch.screen(found, tmp_path)] == ["unreadable", "ok"]


def test_nothing_to_screen_is_refused_in_one_line(tmp_path):
    with pytest.raises(InputError, match="holds no photographs"):
        find_photographs([tmp_path], tmp_path / "out")
    done = run(tmp_path / "missing", "--out", tmp_path / "out")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "does not exist" in done.stderr
