import io

from fhirclient.models.bundle import Bundle
from openapi_spec_validator import validate
from pypdf import PdfReader

from benchmarks import examples
from clinic import history
from clinic.records import Upload
from tests.support.http import client

EXPECTED = {"fna": "malignant", "fundus": "CDR", "cosmesis": "LBC"}


def test_each_kind_goes_from_submission_to_result_report_and_bundle(server, staff):
    with client(server.url, "clinician") as caller:
        validate(caller.get("/api/openapi.json").json())
        assert [each["kind"] for each in caller.get("/api/v1/methods").json()] == list(EXPECTED)
        for kind, word in EXPECTED.items():
            made = caller.post(
                "/api/v1/cases", **examples.request(kind, patient="007", patient_name="Проверка")
            )
            assert made.status_code == 201, made.text
            (result,) = made.json()
            address = f"/api/v1/cases/{result['case']['id']}"
            assert caller.get(address).json() == result
            assert (result["case"]["patient"]["identifier"], result["case"]["status"]) == ("007", "draft")

            (sheet,) = PdfReader(io.BytesIO(caller.get(f"{address}/report").content)).pages
            assert all(words in sheet.extract_text() for words in ("PRELIMINARY", "Проверка", word))
            assert len(sheet.images) >= 1

            entries = Bundle(caller.get(f"{address}/fhir").json(), strict=True).entry
            observations = [each for each in entries if each.resource.resource_type == "Observation"]
            assert len(observations) == len(result["findings"]["measures"]) > 1
    assert history.unsigned_count(staff.admin) == 3


def test_bad_requests_get_a_sentence_and_save_nothing(server, staff):
    with client(server.url, "clinician") as caller:
        for kind in EXPECTED:
            whole = examples.upload(kind).data
            for data in (b"", b"plain words", bytes(range(256)), whole[:200]):
                refused = caller.post("/api/v1/cases", **examples.request(kind, Upload("file", data)))
                assert refused.status_code == 422, (kind, data, refused.text)
                assert refused.json()["detail"].endswith(".")
            for fields in (
                {"options": '{"typo": 1}'},
                {"options": "{"},
                {"patient": " "},
                {"taken_on": "1/2/20"},
            ):
                refused = caller.post("/api/v1/cases", **examples.request(kind, **fields))
                assert refused.status_code == 422, fields
                assert refused.json()["detail"].endswith(".")
        for missing in ("1", "0", "9" * 30):
            assert caller.get(f"/api/v1/cases/{missing}").status_code == 404
    assert history.unsigned_count(staff.admin) == 0


def test_a_repeated_request_saves_once_and_a_reused_key_is_refused(server, staff):
    with client(server.url, "clinician", headers={"idempotency-key": "order-1"}) as caller:
        for kind in EXPECTED:
            first, again = (caller.post("/api/v1/cases", **examples.request(kind)) for _ in range(2))
            assert (again.status_code, again.json()) == (201, first.json())
        for other in ({"patient": "P-002"}, {"taken_on": "2020-01-01"}, {"options": '{"accession": "2"}'}):
            assert caller.post("/api/v1/cases", **examples.request("fna", **other)).status_code == 409
    assert history.unsigned_count(staff.admin) == 3


def test_a_file_name_stays_text_in_the_download_header(server):
    named = Upload("żółć; a=b.jpg", examples.upload("fundus").data)
    with client(server.url, "clinician") as caller:
        (result,) = caller.post("/api/v1/cases", **examples.request("fundus", named)).json()
        (file,) = result["case"]["files"].values()
        original = caller.get(f"/files/{file['id']}/original")
    assert original.content == named.data
    expected = "attachment; filename*=UTF-8''%C5%BC%C3%B3%C5%82%C4%87%3B%20a%3Db.jpg"
    assert original.headers["content-disposition"] == expected
