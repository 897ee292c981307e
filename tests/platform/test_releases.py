import hashlib
import json
import lzma
from importlib.metadata import version

import pytest
from pydantic_core import to_jsonable_python

from benchmarks import harness
from benchmarks.scratch_clinic import PASSWORD
from clinic import cases, drafts, fhir, files, logins, reports, settings
from clinic.access import ClinicSettings
from medcore.fundus.referral import Lines
from tests.platform.write_release import RELEASES

WRITTEN = sorted(path.name.removesuffix(".db.xz") for path in RELEASES.glob("*.db.xz"))


def test_this_release_left_a_database_for_later_ones():
    assert version("medcore") in WRITTEN


@pytest.mark.parametrize("release", WRITTEN)
def test_a_database_from_each_release_opens_whole(release, data_dir, visit):
    data_dir.mkdir()
    (data_dir / "medcore.db").write_bytes(lzma.decompress((RELEASES / f"{release}.db.xz").read_bytes()))
    records = json.loads(lzma.decompress((RELEASES / f"{release}.json.xz").read_bytes()))
    actor = logins.identify(logins.sign_in("admin", PASSWORD))
    assert (settings.load(ClinicSettings).idle_minutes, settings.load(Lines).vcdr) == (30, 0.65)
    assert [draft.case_id for draft in drafts.unsaved(actor)] == [2]
    assert len(records) == 10
    for written in records:
        case = cases.get(actor, written["id"], written["change"]["number"])
        assert written.items() <= to_jsonable_python(case).items()
        for file in case.files.values():
            assert hashlib.sha256(files.read(actor, file.id).data).hexdigest() == file.sha256

    with harness.Server(data_dir) as server:
        page = visit(server.url)
        harness.sign_in(page, server.url, "admin", PASSWORD)
        for case_id, headline in {written["id"]: written["headline"] for written in records}.items():
            assert reports.pdf(actor, case_id, with_private=True).startswith(b"%PDF")
            assert headline in fhir.bundle(actor, case_id)["entry"][0]["resource"]["conclusion"]
            page.goto(f"{server.url}/case?id={case_id}")
            page.get_by_text("and original files").wait_for()
            assert headline in page.get_by_role("region", name="Result").inner_text()
    assert "Uncaught" not in server.log.read_text()
