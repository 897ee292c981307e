"""One patient's photographs on a draft: the answer, the outlines, the eye and the clinician's findings."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from clinic import drafts
from clinic.drafts import Draft
from clinic.methods.fundus import entries
from clinic.methods.fundus.entries import Entry
from clinic.methods.fundus.screening import Screening
from medcore.fundus.referral import DISC_RANGE, PRESSURE_RANGE
from medcore.fundus.result import Eye
from pages.widgets import fields, parts
from pages.widgets.fundus import readings, start, viewer
from pages.widgets.session import actor


def show(draft: Draft, chosen: list[Entry], *, in_batch: bool = False) -> Screening:
    """Show one or two entries as a case, and return their screening."""
    screening = entries.screen(chosen, entries.lines_for(draft))
    parts.answer(screening.headline, screening.priority, screening.statements)
    by_slot = {entry.slot: entry for entry in chosen}
    columns = readings.layout(len(chosen))
    for column, (slot, name) in zip(columns.photographs, screening.names.items(), strict=True):
        with column:
            _photograph(draft, by_slot[slot], name, in_batch)
    with columns.measures:
        readings.measures(screening)
    with columns.rim:
        readings.rim(screening)
        if len(chosen) == 1 and not in_batch:
            start.other_eye(draft)
    return screening


def _photograph(draft: Draft, entry: Entry, name: str, in_batch: bool) -> None:
    photograph, file = entry.photograph, draft.files[entry.slot]
    with st.container(horizontal=True, vertical_alignment="center"):
        _eye(draft, entry, name)
    viewer.show(file, photograph.result, name, on_edit=partial(entries.correct, actor(), draft.id, entry))
    with st.container(horizontal=True, vertical_alignment="center"):
        parts.text(file.name, muted=True)
        if photograph.corrected:
            undo = partial(entries.edit, actor(), draft.id, entry.slot, corrected=None)
            st.button("Undo corrections", key=f"undo-{file.id}", type="tertiary", on_click=undo)
        if not in_batch:
            remove = partial(drafts.update, actor(), draft.id, put={entry.slot: None})
            st.button("Remove", key=f"remove-{file.id}", type="tertiary", on_click=remove)
    _findings(draft, entry)


def _eye(draft: Draft, entry: Entry, name: str) -> None:
    """Offer both eyes with neither chosen, since a suggestion must be confirmed."""
    confirmed, likely = entry.photograph.eye, entry.likely_eye
    key = f"eye-{draft.files[entry.slot].id}-{confirmed}"
    st.segmented_control(
        "Which eye",
        list(Eye),
        default=confirmed,
        format_func=lambda eye: eye.label,
        label_visibility="collapsed",
        **fields.stored(key, lambda eye: entries.edit(actor(), draft.id, entry.slot, eye=eye)),
    )
    if entry.eye_question:
        parts.notice(entry.eye_question, "caution")
    elif not confirmed:
        parts.text(f"{name}: {likely.label.lower()}? Click to confirm." if likely else f"{name}: which eye?")


def _findings(draft: Draft, entry: Entry) -> None:
    def kept(name: str) -> dict[str, Any]:
        def keep(value: Any) -> None:
            # Read afresh: two fields can change in one run.
            findings = entries.of_draft(drafts.get(actor(), draft.id))[entry.slot].photograph.findings
            entries.edit(actor(), draft.id, entry.slot, findings=replace(findings, **{name: value}))

        key = f"{name}-{draft.files[entry.slot].id}"
        return {"value": getattr(entry.photograph.findings, name), **fields.stored(key, keep)}

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input("Pressure, mmHg", *PRESSURE_RANGE, step=1.0, format="%g", **kept("pressure"))
        st.number_input("Disc height, mm", *DISC_RANGE, step=0.1, format="%g", **kept("disc_mm"))
        with st.container(gap=None, width="content"):
            st.checkbox("Disc haemorrhage", **kept("haemorrhage"))
            st.checkbox("Nerve-fibre defect", **kept("nerve_fibre_defect"))
