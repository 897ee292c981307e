"""A draft that will be one case."""

import streamlit as st

from clinic import drafts
from clinic.drafts import Draft
from clinic.methods.fundus import entries
from clinic.methods.fundus.entries import Entry
from pages.widgets import parts, saving
from pages.widgets.fundus import editor, readings, stages, start
from pages.widgets.session import actor


def show(draft: Draft) -> None:
    if any(entry.waiting for entry in entries.of_draft(draft).values()):
        entries.analyse_waiting(actor(), draft.id)
        draft = drafts.get(actor(), draft.id)
    chosen = list(entries.of_draft(draft).values())
    if not chosen:
        start.other_eye(draft)
        return
    screening = editor.show(draft, chosen)
    with st.container():
        if len(entries.patients_named(chosen)) > 1:
            parts.notice("The files name different patients. Check that both are this patient's.", "caution")
        elif len({entry.taken_on for entry in chosen} - {None}) > 1:
            parts.notice("The photographs are from different days. Check that they are one visit.", "caution")
    case = entries.filing(chosen, screening)
    saving.panel(draft, case, blocker=_blocker(chosen))
    with st.container():
        readings.other_visits(
            screening,
            draft.files,
            saving.patient_of(draft, case.patient),
            saving.day_of(draft, case.taken_on),
            draft.correcting.id if draft.correcting else None,
        )
    if st.toggle("Show the method's stages", key="fundus-stages"):
        stages.show(draft, screening.names)


def _blocker(chosen: list[Entry]) -> str:
    if len(chosen) == 2 and not all(entry.photograph.eye for entry in chosen):
        return (
            entries.obstacle(chosen)
            or "Confirm which eye each photograph shows, so that they can be compared."
        )
    return entries.obstacle(chosen)
