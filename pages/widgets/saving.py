"""Saving a draft to a patient, and signing it in the same step."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import Any

import streamlit as st

from clinic import drafts, filing, patients
from clinic.drafts import Draft
from clinic.methods import method
from clinic.records import Filing, PatientDetails, Side
from clinic.text import MAX_LINE_CHARACTERS, MAX_NOTE_CHARACTERS
from pages.widgets import navigation, parts
from pages.widgets.session import actor

EARLIEST = date(1900, 1, 1)
NOTES_HEIGHT_PX = 68
_STATE = "saving"  # the key in `Draft.state` that holds what was typed here


def patient_of(draft: Draft, suggested: PatientDetails | None = None) -> str:
    """Return the identifier that the panel now holds, or "", to look up earlier visits."""
    if draft.correcting:
        return draft.correcting.patient.identifier
    return draft.state.get(_STATE, {}).get("patient", suggested.identifier if suggested else "").strip()


def day_of(draft: Draft, suggested: date | None = None) -> date:
    """Return the date that the panel now holds."""
    if typed := draft.state.get(_STATE, {}).get("date"):
        return date.fromisoformat(typed)
    return draft.correcting.taken_on if draft.correcting else suggested or date.today()


def panel(
    draft: Draft, case: Filing, *, ask_side: bool = False, ask_decision: bool = True, blocker: str = ""
) -> None:
    """Ask for the patient, date and notes, then save `case` and open it.

    Whatever `case` already holds, such as a DICOM patient or date, fills the fields. A `blocker` says what
    the clinician must do before saving. For a reopened case this appends a version.
    """
    if earlier := draft.correcting:
        case = replace(
            case,
            patient=earlier.patient,
            taken_on=earlier.taken_on,
            notes=earlier.notes,
            side=earlier.side if ask_side else case.side,
            decision=earlier.decision if ask_decision else case.decision,
        )
    with st.container(border=True):
        case = _ask(draft, case, ask_side, ask_decision)
        if blocker:
            parts.notice(blocker, "caution")
        _submit(draft, case, bool(blocker))


def optional(label: str, choices: Mapping[str, str], value: str, **options: Any) -> str:
    """Show a select box of codes that may be left empty."""
    codes = ["", *choices]
    index = codes.index(value) if value in codes else 0
    return st.selectbox(label, codes, index, lambda code: choices.get(code, "Not stated"), **options)


def _ask(draft: Draft, case: Filing, ask_side: bool, ask_decision: bool) -> Filing:
    typed = draft.state.get(_STATE, {})
    chosen = method(draft.kind)

    def kept(name: str, suggestion: object) -> dict[str, Any]:
        """Store a field in the draft as it changes. A new suggestion, from a new file, refills it."""
        key = f"{name}-{draft.id}-{suggestion}"

        def keep() -> None:
            stored = drafts.get(actor(), draft.id).state.get(_STATE, {})
            value = st.session_state[key]
            drafts.update(actor(), draft.id, {_STATE: stored | {name: str(value or "")}})

        return {"key": key, "on_change": keep}

    def line(label: str, name: str, suggestion: str) -> str:
        return st.text_input(
            label,
            typed.get(name, suggestion),
            MAX_LINE_CHARACTERS,
            autocomplete="off",
            disabled=draft.correcting is not None,
            **kept(name, suggestion),
        )

    with st.container(horizontal=True):
        identifier = line("Patient ID", "patient", case.patient.identifier).strip()
        name = line("Name (optional)", "name", case.patient.name)
        day = day_of(draft, case.taken_on)
        day = st.date_input(
            "Date", day, min(EARLIEST, day), format="YYYY-MM-DD", **kept("date", case.taken_on)
        )
        side, decision = case.side, case.decision
        if ask_side:
            sides = {Side.LEFT.value: "Left", Side.RIGHT.value: "Right", Side.BOTH.value: "Both"}
            side = Side(optional("Side", sides, typed.get("side", side), **kept("side", side)))
        if ask_decision:
            value = typed.get("decision", decision)
            decision = optional(chosen.decision_label, chosen.decisions, value, **kept("decision", decision))
    notes = typed.get("notes", case.notes)
    notes = st.text_area("Notes", notes, NOTES_HEIGHT_PX, MAX_NOTE_CHARACTERS, **kept("notes", ""))
    # Always one element, so that the form under it keeps its place, and its focus, as the line appears.
    parts.text(_recognition(identifier) if not draft.correcting else "", muted=True)
    patient = replace(case.patient, identifier=identifier, name=name)
    return replace(case, patient=patient, taken_on=day, side=side, decision=decision, notes=notes)


def _recognition(identifier: str) -> str:
    if not identifier:
        return "Enter the patient's ID to save this case."
    on_record = patients.known(actor(), [identifier]).get(identifier)
    return f"On record: {on_record.label}" if on_record else f"{identifier} will be added as a new patient."


def _submit(draft: Draft, case: Filing, blocked: bool) -> None:
    amending = draft.correcting is not None and draft.correcting.locked
    with (
        st.form(f"save-{draft.id}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        reason = st.text_input("Reason for the amendment", autocomplete="off") if amending else ""
        password = password_field()
        label = "Sign amendment" if amending else "Save and sign"
        signing = parts.action(label, f"sign-{draft.id}", in_form=True, type="primary", disabled=blocked)
        saving = not amending and parts.action(
            "Save unsigned", f"keep-{draft.id}", in_form=True, disabled=blocked
        )
    if blocked or not (signing or saving):
        return
    if signing and not password:
        parts.notice("Enter your password to sign.", "problem")
        return
    signature = password if signing else None
    with parts.refusals():
        if draft.correcting:
            case_id = filing.save_correction(actor(), draft.id, case, reason=reason, password=signature)
        else:
            (case_id,) = filing.save(actor(), draft.id, [case], password=signature)
        navigation.go("case", id=case_id)


def password_field(label: str = "Your password, to sign", key: str | None = None) -> str:
    # A browser that filled this in would sign for whoever sits at it.
    return st.text_input(label, key=key, type="password", autocomplete="new-password")
