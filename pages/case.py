"""One saved case, as stored."""

import streamlit as st

from clinic import cases, wording
from clinic.methods import method
from pages.widgets import browser, case_actions, navigation, parts
from pages.widgets.session import actor, query_number

case = cases.get(actor(), query_number("id") or 0, query_number("version"))
changeable = actor().can_edit and not case.superseded and not case.retracted
browser.screen(f"case {case.id} {case.change.number}")

with st.container(horizontal=True, vertical_alignment="center"):
    parts.title(case.patient.label, f"{method(case.kind).title} · case {case.id}")
    st.page_link(
        "pages/patient.py", label="Patient's timeline", query_params={"id": str(case.latest_patient_id)}
    )
with st.container(horizontal=True):
    case_actions.reports(case)
    if actor().can_edit and (case.locked or case.retracted):
        case_actions.next_to_sign()
    if changeable:
        case_actions.changes(case)
if case.retracted or case.superseded:
    parts.notice(wording.standing(case), "problem")
parts.facts(
    [
        ("Date", wording.day(case.taken_on)),
        ("Side", case.side.capitalize()),
        ("Signature", wording.signature(case)),
        *wording.verdicts(case),
        ("Notes", case.notes if case.locked or not changeable else ""),
    ]
)

navigation.show_part(case.kind, "case_view", case)
if changeable and not case.locked:
    case_actions.signing(case)

with st.expander(f"Versions ({case.latest_revision}) and original files"):
    changes = cases.changes(actor(), case.id)
    parts.table(
        ("Version", "What", "Who", "When", "Reason or source"),
        [(c.number, c.event.capitalize(), c.author, wording.moment(c.at), c.reason) for c in changes],
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        for change in changes:
            if change.number != case.change.number:
                address = {"id": str(case.id), "version": str(change.number)}
                st.page_link("pages/case.py", label=f"Open version {change.number}", query_params=address)
        parts.link("FHIR bundle", f"/cases/{case.id}/fhir?version={case.change.number}")
        for file in case.files.values():
            if actor().can_edit and not file.private:
                parts.link(f"Download {file.name}", f"/files/{file.id}/original")
    parts.text(f"Model {case.model_version}", muted=True)
