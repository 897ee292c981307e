import csv
import io
from datetime import date

import pytest
from fhirclient.models.bundle import Bundle
from pypdf import PdfReader
from python_calamine import CalamineWorkbook

from clinic import cases, exports, fhir, reports
from clinic.history import CaseFilter
from clinic.records import PatientDetails, Upload
from medcore import spreadsheet
from tests.support import pulse
from tests.support.clinic import PASSWORD


def only_page(actor, case_id, *arguments, **options):
    (page,) = PdfReader(io.BytesIO(reports.pdf(actor, case_id, *arguments, **options))).pages
    return page


def test_a_report_says_where_its_case_stands(staff):
    case_id = pulse.save(staff.clinician, rate=120)
    unsigned = only_page(staff.viewer, case_id).extract_text()
    assert all(words in unsigned for words in ("PRELIMINARY", "Not signed", "118.00 to 122.00", "pulse-1"))
    cases.sign(staff.clinician, case_id, 1, PASSWORD, decision="normal")
    signed = only_page(staff.viewer, case_id).extract_text()
    assert "PRELIMINARY" not in signed
    assert "Signed by clinician" in signed
    assert "Normal (differs from the suggestion)" in signed
    assert "SUPERSEDED" in only_page(staff.viewer, case_id, 1).extract_text()
    cases.retract(staff.clinician, case_id, 2, "error", PASSWORD)
    assert "RETRACTED" in only_page(staff.viewer, case_id, 2).extract_text()


@pytest.mark.parametrize(
    "name", ["Zażółć gęślą", "Thử nghiệm chữ Việt", "Проверка Їжак", '#panic("x") *a* $b$ <c> \\ "d" // --']
)
def test_a_name_prints_as_it_was_typed(staff, name):
    case_id = pulse.save(staff.clinician, PatientDetails("P-001", name))
    assert name in only_page(staff.viewer, case_id).extract_text()


def test_a_character_that_no_font_has_is_spelt_out(staff):
    text = only_page(
        staff.viewer, pulse.save(staff.clinician, PatientDetails("P-001", "A\U00018b00B"))
    ).extract_text()
    assert "A[U+18B00]B" in text
    assert "no font" in text


def test_the_longest_texts_still_fit_one_page(staff):
    patient = PatientDetails("Wm " * 39, "Wm " * 39)
    case_id = pulse.save(
        staff.clinician, upload=Upload("a.png", pulse.png()), notes="Wide\n" * 399 + "END", password=PASSWORD
    )
    cases.move(staff.clinician, case_id, 1, patient, "Wide " * 399 + "FIN", PASSWORD)
    text = only_page(staff.viewer, case_id).extract_text()
    assert "END" in text
    assert "FIN" in text


def test_private_photographs_are_in_a_report_only_when_asked_for(staff):
    case_id = pulse.save(staff.clinician, upload=Upload("a.png", pulse.png(), private=True))
    assert len(only_page(staff.clinician, case_id).images) == 0
    assert len(only_page(staff.clinician, case_id, with_private=True).images) == 1


def test_the_bundle_is_valid_fhir_r4_and_follows_the_case(staff):
    def resources(version=None):
        parsed = Bundle(fhir.bundle(staff.viewer, case_id, version), strict=True)
        return {entry.fullUrl: entry.resource for entry in parsed.entry}

    case_id = pulse.save(staff.clinician, PatientDetails("007", "", date(1960, 1, 2)), 120, side="left")
    by_address = resources()
    report = next(iter(by_address.values()))
    (observation,) = (by_address[result.reference] for result in report.result)
    assert (report.resource_type, report.status) == ("DiagnosticReport", "preliminary")
    assert by_address[report.subject.reference].identifier[0].value == "007"
    assert by_address[observation.device.reference].version[0].value == "pulse-1"
    assert (observation.valueQuantity.value, observation.valueQuantity.code) == (120, "/min")
    assert (observation.component[0].valueRange.low.value, observation.bodySite.text) == (118, "Left side")

    cases.sign(staff.clinician, case_id, 1, PASSWORD, decision="fast")
    assert next(iter(resources().values())).status == "final"
    observed = [each for each in resources().values() if each.resource_type == "Observation"]
    assert [(each.code.text, bool(each.device)) for each in observed] == [
        ("Rate", True),
        ("Clinician's conclusion", False),
    ]
    cases.move(staff.clinician, case_id, 2, PatientDetails("008"), "misfiled", PASSWORD)
    assert [next(iter(resources(n).values())).status for n in (2, 3)] == ["entered-in-error", "amended"]


def test_exported_text_is_never_a_formula(team):
    pulse.save(team.clinician, PatientDetails("007", "=1+1"), notes="@SUM(A1)\r=2")
    pulse.save(team.clinician, "other")
    table = exports.history(team.clinician, CaseFilter("007"))
    (row,) = csv.DictReader(io.StringIO(spreadsheet.to_csv(table), newline=""))
    assert (row["patient"], row["name"], row["notes"]) == ("007", "'=1+1", "'@SUM(A1)\r=2")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(spreadsheet.to_excel(table)))
    cells = dict(zip(*workbook.get_sheet_by_index(0, load_merged_cells=False).to_python(), strict=True))
    assert (cells["patient"], cells["name"], cells["date"]) == ("007", "=1+1", date.today())


def test_a_deidentified_export_links_visits_and_nothing_else(team):
    for patient in (PatientDetails("zqx-1", "zqx", date(1950, 6, 7)), "zqx-1", "zqx-2"):
        pulse.save(team.clinician, patient, notes="zqx", taken_on=date(2020, 3, 4))
    first, second = (exports.history(team.clinician, CaseFilter(), deidentified=True) for _ in range(2))
    assert not any(word in spreadsheet.to_csv(first) for word in ("zqx", "1950-", "2020-03", "clinician"))
    assert sorted(first["subject"].value_counts()) == [1, 2]
    assert set(first["subject"]).isdisjoint(second["subject"])
    assert set(first["year"]) == {2020}
