"""One patient's timeline across all methods."""

import streamlit as st

from clinic import erasure, history, patients, wording
from clinic.access import Role
from clinic.records import PatientDetails, Status
from pages.widgets import case_list, feedback, fields, navigation, parts
from pages.widgets.session import actor, query_number


def correct_details(patient_id: int, patient: PatientDetails) -> None:
    with st.popover("Correct details"), st.form(f"details-{patient_id}", border=False), feedback.refusals():
        corrected = PatientDetails(
            fields.line("Patient ID", patient.identifier),
            fields.line("Name", patient.name),
            fields.day("Date of birth", patient.born_on, max_value="today"),
        )
        if st.form_submit_button("Save details"):
            patients.correct(actor(), patient_id, corrected)
            st.rerun()


def erase(patient_id: int) -> None:
    extent = erasure.extent(actor(), patient_id)
    with st.popover("Erase"), st.form(f"erase-{patient_id}", border=False), feedback.refusals():
        parts.notice("This removes the patient for good, with every version and file.", "problem")
        parts.facts(
            [
                ("Cases", str(extent.cases)),
                ("Unsaved batches or drafts that include them", str(extent.drafts)),
            ]
        )
        typed = fields.line("Type the patient's ID to confirm")
        password = fields.password("Your password")
        if st.form_submit_button("Erase this patient"):
            erasure.erase(actor(), patient_id, typed, password)
            feedback.flash(f"The patient is erased. {erasure.BACKUPS_REMAIN}")
            navigation.go("history")


patient_id = query_number("id") or 0
patient = patients.get(actor(), patient_id)
with st.container(horizontal=True, vertical_alignment="center"):
    parts.title(patient.label, f"Born {wording.day(patient.born_on)}" if patient.born_on else "")
    if actor().can_edit:
        correct_details(patient_id, patient)
    if actor().role is Role.ADMIN:
        erase(patient_id)

theirs = history.CaseFilter(patient_id=patient_id)
case_list.paged(
    lambda number: history.search(actor(), theirs, number), "timeline", theirs, "This patient has no cases."
)
if retracted := history.search(
    actor(), history.CaseFilter(patient_id=patient_id, status=Status.RETRACTED)
).cases:
    st.header("Retracted")
    case_list.show(retracted, "retracted")
