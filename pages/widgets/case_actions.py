"""What a clinician can do to a saved case."""

from collections.abc import Callable

import streamlit as st

from clinic import cases, drafts, history
from clinic.methods import method
from clinic.records import CaseRecord, PatientDetails
from pages.widgets import feedback, fields, navigation, parts
from pages.widgets.session import actor


def reports(case: CaseRecord) -> None:
    report = f"/cases/{case.id}/report?version={case.change.number}"
    parts.link("Report (PDF)", report, primary=case.locked, new_tab=True)
    if actor().can_edit and any(file.private for file in case.files.values()):
        parts.link("Report with photographs", f"{report}&photographs=true", new_tab=True)


def next_to_sign() -> None:
    waiting = history.unsigned_count(actor())
    if waiting and st.button(f"Next to sign ({waiting:,})", key="next-to-sign"):
        for case in history.worklist(actor(), size=1).cases:
            navigation.go("case", id=case.id)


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
        fields.optional(chosen.confirmation_label, chosen.confirmations, case.confirmed, key=confirmed)
        source = _field(case, fields.reason, "Source (optional)", "source")
        _button("Record outcome", lambda: cases.confirm_outcome(*seen, st.session_state[confirmed], source()))

    with st.popover("Filed in error", key=_key(case, "error")), st.form(_key(case, "refile"), border=False):
        reason = _field(case, fields.reason, "Reason", "reason")
        patient = _field(case, fields.line, "The right patient's ID, to move it", "patient")
        password = _field(case, fields.password, "Your password", "refile-password")
        with st.container(horizontal=True):
            _button("Move", lambda: cases.move(*seen, PatientDetails(patient()), reason(), password()))
            _button("Retract", lambda: cases.retract(*seen, reason(), password()))


def signing(case: CaseRecord) -> None:
    chosen, decision, notes = method(case.kind), _key(case, "decision"), _key(case, "notes")
    with st.form(_key(case, "sign")):
        fields.notes(case.notes, key=notes)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            fields.optional(chosen.decision_label, chosen.decisions, case.decision, key=decision)
            password = _field(case, fields.password, "Your password, to sign", "sign-password")

            def sign() -> None:
                typed = {"decision": st.session_state[decision], "notes": st.session_state[notes]}
                cases.sign(actor(), case.id, case.latest_revision, password(), **typed)

            _button("Sign", sign, primary=True)


def _key(case: CaseRecord, name: str) -> str:
    return f"{name}-{case.id}-{case.latest_revision}"


def _field(case: CaseRecord, field: Callable[..., str], label: str, name: str) -> Callable[[], str]:
    """Show a field, and return a way to read it in a callback."""
    field(label, key=_key(case, name))
    return lambda: st.session_state[_key(case, name)]


def _button(label: str, act: Callable[[], None], *, primary: bool = False) -> None:
    """Act in a callback, which holds the version on screen and not the one that a rerun would load."""
    st.form_submit_button(
        label, type="primary" if primary else "secondary", on_click=feedback.attempt, args=(act,)
    )
