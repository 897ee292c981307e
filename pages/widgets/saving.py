"""Saving a draft to a patient, and signing it in the same step."""

from dataclasses import replace
from datetime import date
from typing import Any

import streamlit as st

from clinic import drafts, filing, patients
from clinic.drafts import Draft
from clinic.methods import method
from clinic.records import Filing, PatientDetails, Side
from pages.widgets import feedback, fields, navigation, parts
from pages.widgets.session import actor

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


def decision_of(draft: Draft) -> str:
    """Return the conclusion that the panel now holds."""
    return draft.state.get(_STATE, {}).get("decision", draft.correcting.decision if draft.correcting else "")


def panel(
    draft: Draft,
    case: Filing,
    *,
    ask_side: bool = False,
    ask_decision: bool = True,
    blocker: str = "",
    ready: bool = True,
) -> None:
    """Ask for the patient, date and notes, then save `case` and open it.

    Whatever `case` already holds, such as a DICOM patient or date, fills the fields. A `blocker` says what
    the clinician must do before saving; if the page says so already, pass `ready` as False instead. For a
    reopened case this appends a version.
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
        _submit(draft, case, bool(blocker) or not ready)


def _ask(draft: Draft, case: Filing, ask_side: bool, ask_decision: bool) -> Filing:
    typed = draft.state.get(_STATE, {})
    chosen = method(draft.kind)

    def kept(name: str, suggestion: object) -> dict[str, Any]:
        """Store a field in the draft as it changes. A new suggestion, from a new file, refills it."""

        def keep(value: object) -> None:
            stored = drafts.get(actor(), draft.id).state.get(_STATE, {})
            drafts.update(actor(), draft.id, {_STATE: stored | {name: str(value or "")}})

        return fields.stored(f"{name}-{draft.id}-{suggestion}", keep)

    def line(label: str, name: str, suggestion: str) -> str:
        fixed = draft.correcting is not None
        return fields.line(label, typed.get(name, suggestion), disabled=fixed, **kept(name, suggestion))

    with st.container(horizontal=True):
        identifier = line("Patient ID", "patient", case.patient.identifier).strip()
        name = line("Name (optional)", "name", case.patient.name)
        day = fields.day("Date", day_of(draft, case.taken_on), **kept("date", case.taken_on))
        side, decision = case.side, case.decision
        if ask_side:
            sides = {Side.LEFT.value: "Left", Side.RIGHT.value: "Right", Side.BOTH.value: "Both"}
            side = Side(fields.optional("Side", sides, typed.get("side", side), **kept("side", side)))
        if ask_decision:
            value = typed.get("decision", decision)
            decision = fields.optional(
                chosen.decision_label, chosen.decisions, value, **kept("decision", decision)
            )
    notes = fields.notes(typed.get("notes", case.notes), **kept("notes", ""))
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
        reason = fields.reason("Reason for the amendment") if amending else ""
        password = fields.password()
        label = "Sign amendment" if amending else "Save and sign"
        signing = st.form_submit_button(label, type="primary", disabled=blocked)
        saving = not amending and st.form_submit_button("Save unsigned", disabled=blocked)
    if blocked or not (signing or saving):
        return
    if signing and not password:
        parts.notice("Enter your password to sign.", "problem")
        return
    signature = password if signing else None
    with feedback.refusals():
        if draft.correcting:
            case_id = filing.save_correction(actor(), draft.id, case, reason=reason, password=signature)
        else:
            (case_id,) = filing.save(actor(), draft.id, [case], password=signature)
        navigation.go("case", id=case_id)
