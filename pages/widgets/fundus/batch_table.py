"""A batch's worklist: thumbnails and results, with the patient and eye to confirm."""

from collections.abc import Mapping, Sequence
from datetime import date
from html import escape
from pathlib import Path

import streamlit as st

from clinic import patients
from clinic.methods.fundus import entries
from clinic.methods.fundus.entries import Entry
from clinic.methods.fundus.worklist import Proposal
from clinic.records import PatientDetails
from clinic.text import MAX_LINE_CHARACTERS, clean
from medcore.errors import InputError
from medcore.fundus.result import Eye
from pages.widgets import parts
from pages.widgets.session import actor

_HEADER = ("Save", "Disc", "File", "Patient ID", "Date", "Eye", "Suggested result", "Case")
_css, _js = (Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".css", ".js"))
_table = st.components.v2.component(
    "fundus_batch", html='<div class="mc-batch"></div>', css=_css, js=_js, isolate_styles=False
)


def show(draft_id: str, proposals: Sequence[Proposal], refusals: Mapping[str, str]) -> dict[str, str] | None:
    """Show `proposals`, and return the `slots` or the `case` whose button was just pressed."""
    key = f"batch-{draft_id}"
    known = patients.known(actor(), {entry.patient.identifier for one in proposals for entry in one.entries})
    head = "".join(f'<th scope="col">{name}</th>' for name in _HEADER)
    body = "".join(_case(one, known, refusals) for one in proposals)
    markup = f'<table class="mc-table"><thead><tr>{head}</tr></thead>{body}</table>'
    shown = _table(
        data=markup, key=key, on_edits_change=lambda: _apply(draft_id, key), on_opened_change=lambda: None
    )
    return shown.opened


def _apply(draft_id: str, key: str) -> None:
    applied = st.session_state.setdefault(f"{key}-applied", {})
    for edit in st.session_state[key].get("edits") or []:
        slot, field, value = edit["slot"], edit["field"], edit["value"]
        if applied.get((slot, field)) == edit["stamp"]:
            continue
        applied[slot, field] = edit["stamp"]
        try:
            entries.edit(actor(), draft_id, slot, **_fields(field, value))
        except InputError as error:
            parts.flash(str(error), "problem")


def _fields(field: str, value: str) -> dict[str, object]:
    if field == "patient":
        return {"patient": clean(value, "The patient's identifier")}
    if field == "date":
        return {"taken_on": date.fromisoformat(value)}
    if field == "eye":
        return {"eye": Eye(value) if value else None, "eye_unknown": not value}
    return {"left_out": not value}


def _case(proposal: Proposal, known: Mapping[str, PatientDetails], refusals: Mapping[str, str]) -> str:
    span = f' rowspan="{len(proposal.entries)}"'
    shared = f"<td{span}>{_result(proposal, refusals)}</td><td{span}>{_button(proposal)}</td>"
    rows = [
        "".join(f"<td>{cell}</td>" for cell in _photograph(entry, proposal.case_id is not None, known))
        for entry in proposal.entries
    ]
    rows[0] += shared
    return f"<tbody>{''.join(f'<tr>{row}</tr>' for row in rows)}</tbody>"


def _photograph(entry: Entry, saved: bool, known: Mapping[str, PatientDetails]) -> list[str]:
    name = escape(entry.file.name)
    file = f'<div class="mc-file">{name}</div>'
    if entry.unreadable:
        return ["", "", file, "", "", ""]

    def control(field: str, label: str) -> str:
        place = f'id="{field}-{entry.slot}" data-slot="{entry.slot}" data-field="{field}"'
        return f'{place} aria-label="{label} {name}"{" disabled" * saved}'

    patient = entry.patient
    on_record = known.get(patient.identifier)
    who = f"On record {on_record.name}" if on_record else f"New {patient.name}" if patient.identifier else ""
    options = "".join(
        f'<option value="{eye or ""}"{" selected" * (eye is entry.photograph.eye)}>{label}</option>'
        for eye, label in ((Eye.OD, "Right"), (Eye.OS, "Left"), (None, "Unsure"))
    )
    ticked = "" if entry.details.get("left_out") else " checked"
    typing = f'value="{escape(patient.identifier)}" maxlength="{MAX_LINE_CHARACTERS}" autocomplete="off"'
    return [
        f'<input type="checkbox" {control("save", "Save")}{ticked}>',
        f'<img src="data:image/jpeg;base64,{entry.details["thumbnail"]}" alt="Disc in {name}">',
        file,
        f'<input type="text" {control("patient", "Patient for")} {typing}><small>{escape(who)}</small>',
        f'<input type="date" {control("date", "Date of")} value="{entry.taken_on or date.today()}">',
        f"<select {control('eye', 'Eye in')}>{options}</select>",
    ]


def _result(proposal: Proposal, refusals: Mapping[str, str]) -> str:
    screening = proposal.screening
    outcome, _, ratios = (screening.headline if screening else "Unreadable").partition(" · ")
    reasons = screening.reasons if screening and screening.referral.outcome.urgency else []
    questions = []
    if proposal.case_id is None:
        questions = [
            proposal.obstacle,
            *(refusals.get(e.slot, "") for e in proposal.entries),
        ]
        questions += [entry.eye_question for entry in proposal.entries if not entry.unreadable]
    return (
        f"{parts.symbol(proposal.priority)} <b>{outcome}</b><br>{escape(ratios)}"
        f"<small>{escape(' '.join(reasons))}</small>"
        f'<small class="mc-question">{escape(" ".join(filter(None, questions)))}</small>'
    )


def _button(proposal: Proposal) -> str:
    if proposal.case_id:
        return f'<button class="mc-button" data-case="{proposal.case_id}">Case {proposal.case_id}</button>'
    slots = " ".join(entry.slot for entry in proposal.entries)
    return f'<button class="mc-button" data-slots="{slots}">Open</button>' if proposal.screening else ""
