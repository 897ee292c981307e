"""What a clinician can do to a saved case."""

from collections.abc import Callable

import streamlit as st

from clinic import cases, drafts
from clinic.methods import method
from clinic.records import CaseRecord, PatientDetails
from clinic.text import MAX_NOTE_CHARACTERS
from medcore.errors import MedCoreError
from pages.widgets import navigation, parts
from pages.widgets.saving import NOTES_HEIGHT_PX, optional, password_field
from pages.widgets.session import actor


def exports(case: CaseRecord) -> None:
    version = f"version={case.change.number}"
    report = f"/cases/{case.id}/report?{version}"
    parts.link("Report (PDF)", report, primary=case.locked, new_tab=True)
    if actor().can_edit and any(file.private for file in case.files.values()):
        parts.link("Report with photographs", f"{report}&photographs=true", new_tab=True)
    parts.link("FHIR bundle", f"/cases/{case.id}/fhir?{version}")


def changes(case: CaseRecord) -> None:
    """Offer to correct, confirm, move or retract the case."""
    chosen, seen = method(case.kind), (actor(), case.id, case.latest_revision)
    if st.button("Amend" if case.locked else "Correct"):
        navigation.go(case.kind, draft=drafts.reopen(*seen))

    with (
        st.popover("Confirmed outcome", key=_key(case, "outcome")),
        st.form(_key(case, "confirm"), border=False),
    ):
        confirmed = _key(case, "confirmed")
        optional(chosen.confirmation_label, chosen.confirmations, case.confirmed, key=confirmed)
        source = _field(case, "Source (optional)", "source")
        _button("Record outcome", lambda: cases.confirm_outcome(*seen, st.session_state[confirmed], source()))

    with st.popover("Filed in error", key=_key(case, "error")), st.form(_key(case, "refile"), border=False):
        reason = _field(case, "Reason", "reason")
        patient = _field(case, "The right patient's ID, to move it", "patient")
        password = _password(case, "refile", "Your password")
        with st.container(horizontal=True):
            _button("Move", lambda: cases.move(*seen, PatientDetails(patient()), reason(), password()))
            _button("Retract", lambda: cases.retract(*seen, reason(), password()))


def signing(case: CaseRecord) -> None:
    chosen, decision, notes = method(case.kind), _key(case, "decision"), _key(case, "notes")
    with st.form(_key(case, "sign")):
        st.text_area("Notes", case.notes, NOTES_HEIGHT_PX, MAX_NOTE_CHARACTERS, key=notes)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            optional(chosen.decision_label, chosen.decisions, case.decision, key=decision)
            password = _password(case, "sign", "Your password, to sign")

            def sign() -> None:
                typed = {"decision": st.session_state[decision], "notes": st.session_state[notes]}
                cases.sign(actor(), case.id, case.latest_revision, password(), **typed)

            _button("Sign", sign)


def _key(case: CaseRecord, name: str) -> str:
    return f"{name}-{case.id}-{case.latest_revision}"


def _field(case: CaseRecord, label: str, name: str) -> Callable[[], str]:
    st.text_input(label, key=_key(case, name), autocomplete="off")
    return lambda: st.session_state[_key(case, name)]


def _password(case: CaseRecord, form: str, label: str) -> Callable[[], str]:
    password_field(label, _key(case, f"{form}-password"))
    return lambda: st.session_state[_key(case, f"{form}-password")]


def _button(label: str, act: Callable[[], None]) -> None:
    """Act in a callback, which holds the version on screen and not the one that a rerun would load."""

    def click() -> None:
        try:
            act()
        except MedCoreError as error:
            parts.flash(str(error), "problem")

    st.form_submit_button(label, type="primary" if label == "Sign" else "secondary", on_click=click)
