"""A draft that will be one case."""

import streamlit as st

from clinic import drafts, files
from clinic.drafts import Draft
from clinic.methods.fundus import entries
from clinic.methods.fundus.entries import Entry
from medcore.fundus import WORKING_SIDE
from medcore.fundus.result import Method
from medcore.fundus.stages import stage_pictures
from medcore.intake.image import display_jpeg, read_image
from pages.widgets import parts, saving
from pages.widgets.fundus import editor, readings, start
from pages.widgets.session import actor

_STAGES_IN_A_ROW = 4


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
        _method(draft, screening.names)


def _blocker(chosen: list[Entry]) -> str:
    if len(chosen) == 2 and not all(entry.photograph.eye for entry in chosen):
        return (
            entries.obstacle(chosen)
            or "Confirm which eye each photograph shows, so that they can be compared."
        )
    return entries.obstacle(chosen)


def _method(draft: Draft, names: dict[str, str]) -> None:
    key, method = f"method-{draft.id}", entries.method_of(draft)
    st.radio(
        "Outline the disc and cup with",
        start.METHODS,
        list(start.METHODS).index(method),
        start.METHODS.__getitem__,
        key=key,
        on_change=lambda: entries.change_method(actor(), draft, Method(st.session_state[key])),
        horizontal=True,
    )
    for slot, name in names.items():
        file = draft.files[slot]
        pictures = _stages(file.id, method)
        key_words = (
            "in the maps, orange is inside and blue is outside" if pictures else "no disc was outlined"
        )
        parts.text(f"{name}: {key_words}.", muted=True)
        for first in range(0, len(pictures), _STAGES_IN_A_ROW):
            for column, (caption, jpeg) in zip(st.columns(_STAGES_IN_A_ROW), pictures[first:], strict=False):
                with column:
                    parts.picture(jpeg, caption, caption=True)


@st.cache_data(max_entries=4, ttl=600, show_spinner=False, scope="session")
def _stages(file_id: str, method: Method) -> list[tuple[str, bytes]]:
    photo = read_image(files.read(actor(), file_id).data, min_side=WORKING_SIDE)
    pictures = stage_pictures(photo.pixels, method, photo.size[0] / photo.pixels.shape[1])
    return [(caption, display_jpeg(pixels)) for caption, pixels in pictures]
