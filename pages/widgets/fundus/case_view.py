"""A saved screening, as stored."""

import streamlit as st

from clinic.methods.fundus import report
from clinic.methods.fundus.screening import of_case
from clinic.records import CaseRecord
from pages.widgets import parts
from pages.widgets.fundus import readings, viewer


def show(case: CaseRecord) -> None:
    screening = of_case(case)
    parts.answer(case.headline, case.priority, report.findings(screening).statements)
    columns = readings.layout(len(screening.photographs))
    for column, (slot, name) in zip(columns.photographs, screening.names.items(), strict=True):
        photograph = screening.photographs[slot]
        with column:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.subheader(name)
                key = f"automatic-{case.files[slot].id}"
                automatic = photograph.corrected and st.toggle("Show the automatic outlines", key=key)
            viewer.show(case.files[slot], photograph.automatic if automatic else photograph.result, name)
    with columns.measures:
        readings.measures(screening)
    with columns.rim:
        readings.rim(screening)
    if not case.retracted:
        readings.other_visits(screening, case.files, case.patient.identifier, case.taken_on, case.id)
