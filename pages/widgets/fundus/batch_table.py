"""A batch's worklist: thumbnails and results, with the patient and eye to confirm."""

from collections.abc import Mapping, Sequence
from datetime import date
from html import escape

import numpy as np
import streamlit as st

from clinic import patients
from clinic.methods.fundus import entries
from clinic.methods.fundus.entries import Entry
from clinic.methods.fundus.worklist import Proposal
from clinic.records import PatientDetails, StoredFile
from clinic.text import MAX_LINE_CHARACTERS, clean
from medcore.fundus.overlay import CLOSE_UP, CUP_COLOUR, DISC_COLOUR
from medcore.fundus.result import Eye
from pages.widgets import components, feedback, parts
from pages.widgets.session import actor

_CORRECTED_PX = 1400  # the longer side of the photograph behind a corrected outline
_table = components.load(
    "fundus_batch",
    "fundus/batch_table.css",
    "fundus/batch_table.js",
    html='<ul class="mc-batch"></ul>',
    isolated=False,
)


def show(draft_id: str, proposals: Sequence[Proposal], refusals: Mapping[str, str]) -> dict[str, str] | None:
    """Show `proposals`, and return the `slot` or the `case` whose button was just pressed."""
    key = f"batch-{draft_id}"
    known = patients.known(actor(), {entry.patient.identifier for one in proposals for entry in one.entries})
    markup = "".join(_case(one, known, refusals) for one in proposals)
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
        feedback.attempt(_edit, draft_id, slot, field, value)


def _edit(draft_id: str, slot: str, field: str, value: str) -> None:
    entries.edit(actor(), draft_id, slot, **_fields(field, value))


def _fields(field: str, value: str) -> dict[str, object]:
    if field == "patient":
        return {"patient": clean(value, "The patient's identifier")}
    if field == "date":
        return {"taken_on": date.fromisoformat(value)}
    if field == "eye":
        return {"eye": Eye(value) if value else None, "eye_unknown": not value}
    return {"left_out": not value}


def _case(proposal: Proposal, known: Mapping[str, PatientDetails], refusals: Mapping[str, str]) -> str:
    photographs = "".join(
        f'<div class="mc-photograph">{_photograph(entry, proposal.case_id is not None, known)}</div>'
        for entry in proposal.entries
    )
    verdict = f"<div>{_result(proposal, refusals)}</div>{_button(proposal)}"
    return f'<li><div>{photographs}</div><div class="mc-verdict">{verdict}</div></li>'


def _photograph(entry: Entry, saved: bool, known: Mapping[str, PatientDetails]) -> str:
    name = escape(entry.file.name)
    if entry.unreadable:
        return f'<small class="mc-file">{name}</small>'

    def control(field: str, label: str) -> str:
        place = f'id="{field}-{entry.slot}" data-slot="{entry.slot}" data-field="{field}"'
        return f'{place} aria-label="{label} {name}"{" disabled" * saved}'

    patient = entry.patient
    on_record = known.get(patient.identifier)
    who = f"On record {on_record.name}" if on_record else f"New patient {patient.name}"
    options = "".join(
        f'<option value="{eye or ""}"{" selected" * (eye is entry.photograph.eye)}>{label}</option>'
        for eye, label in ((Eye.OD, Eye.OD.label), (Eye.OS, Eye.OS.label), (None, "Eye unsure"))
    )
    ticked = "" if entry.details.get("left_out") else " checked"
    typing = f'value="{escape(patient.identifier)}" maxlength="{MAX_LINE_CHARACTERS}" autocomplete="off"'
    return (
        f'<label><input type="checkbox" {control("save", "Save")}{ticked}><small>Save</small></label>'
        f"{_thumbnail(entry)}"
        f'<input type="text" placeholder="Patient ID" {control("patient", "Patient for")} {typing}>'
        f'<input type="date" {control("date", "Date of")} value="{entry.taken_on or date.today()}">'
        f"<select {control('eye', 'Eye in')}>{options}</select>"
        f'<small class="mc-file">{name}{f" · {escape(who)}" if patient.identifier else ""}</small>'
    )


def _thumbnail(entry: Entry) -> str:
    name, corrected = escape(entry.file.name), entry.photograph.corrected
    if not (corrected and corrected.graded and isinstance(entry.file, StoredFile)):
        return f'<img src="data:image/jpeg;base64,{entry.details["thumbnail"]}" alt="Disc in {name}">'
    # The stored thumbnail has the automatic outlines painted in.
    low, high = np.min(corrected.disc, axis=0), np.max(corrected.disc, axis=0)
    side = CLOSE_UP * max(high - low)
    (left, top), (width, height) = (low + high - side) / 2, corrected.size
    outlines = "".join(
        f'<polygon stroke="{colour}" points="{" ".join(f"{x:.1f},{y:.1f}" for x, y in points)}"/>'
        for points, colour in ((corrected.disc, DISC_COLOUR), (corrected.cup, CUP_COLOUR))
    )
    return (
        f'<svg viewBox="{left} {top} {side} {side}" role="img" aria-label="Corrected disc in {name}">'
        f'<image href="{parts.file_url(entry.file, _CORRECTED_PX)}" width="{width}" height="{height}"/>'
        f"{outlines}</svg>"
    )


def _result(proposal: Proposal, refusals: Mapping[str, str]) -> str:
    screening = proposal.screening
    outcome, dot, ratios = (screening.headline if screening else "Unreadable").partition(" · ")
    reasons = screening.reasons if screening and screening.referral.outcome.urgency else []
    questions = []
    if proposal.case_id is None:
        questions = [
            proposal.obstacle,
            *(refusals.get(e.slot, "") for e in proposal.entries),
        ]
        questions += [entry.eye_question for entry in proposal.entries if not entry.unreadable]
    return (
        f"{parts.symbol(proposal.priority)} <b>{outcome}</b>{escape(dot + ratios)}"
        f"{''.join(f'<small>{escape(reason)}</small>' for reason in reasons)}"
        f'<small class="mc-question">{escape(" ".join(filter(None, questions)))}</small>'
    )


def _button(proposal: Proposal) -> str:
    if proposal.case_id:
        return f'<button class="mc-button" data-case="{proposal.case_id}">Case {proposal.case_id}</button>'
    slot = proposal.entries[0].slot
    return f'<button class="mc-button" data-slot="{slot}">Open</button>' if proposal.screening else ""
