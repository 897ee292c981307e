"""The panel beside the editor: treatment, confirmation, the two scores, and the grade."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

import streamlit as st

from clinic import drafts
from clinic.drafts import Draft
from clinic.methods.cosmesis import editing, findings
from clinic.methods.cosmesis.stored import Work
from medcore.cosmesis.grading import MAX_SCORE
from medcore.cosmesis.marking import Marking
from medcore.cosmesis.planes import GRADES
from medcore.cosmesis.visit import GRADED_VIEW, SURGERIES, View
from medcore.errors import InputError
from pages.widgets import feedback, fields, parts
from pages.widgets.session import actor

_GRADE_WORDS = {grade: grade.capitalize() for grade in GRADES}
_LATEST = date(2100, 1, 1)


def treatment(draft: Draft, work: Work) -> None:
    given = work.visit.treatment
    with st.container(horizontal=True):
        st.selectbox(
            "Surgery",
            list(SURGERIES),
            format_func=SURGERIES.__getitem__,
            **_treated(draft, "surgery", given.surgery),
        )
        if given.surgery != "bilateral":
            _choice("Treated breast", {"right": "Right", "left": "Left"}, _treated(draft, "side", given.side))


def dates(draft: Draft, work: Work) -> None:
    given = work.visit.treatment
    with st.container(horizontal=True):
        for label, name in (("Date of surgery", "surgery_on"), ("End of radiotherapy", "radiotherapy_on")):
            bound = _treated(draft, name, getattr(given, name))
            fields.day(label, max_value=_LATEST, **bound)
        _choice(
            "The patient's own rating", _GRADE_WORDS, _entered(draft, "own_rating", work.visit.own_rating)
        )


def confirmation(draft: Draft, view: View, marking: Marking) -> None:
    """Ask for the landmarks to be confirmed, with whatever is doubtful about them."""
    details = draft.files[view].details
    notes = " ".join(details.get("notes", ()))
    if marking.landmarks is None:
        unsure = "The landmarks could not be found with confidence."
        parts.notice(f"{unsure} {notes} Click them in the order shown above the photograph.", "caution")
        return
    try:
        doubts = marking.doubts()
    except InputError as error:
        parts.notice(str(error), "problem")
        return
    parts.notice(
        f"Check each point, the notch and contour ends first. Nothing is graded until you confirm. {notes}"
    )
    if not (marking.landmarks.mark or marking.landmarks.ruler):
        parts.text(
            "There is no scale mark, so centimetres are estimated. Use Scale if you have one.", muted=True
        )
    for doubt in doubts:
        parts.notice(doubt, "caution")
    if doubts:
        parts.text("Correct it with the tools above the photograph, if it is wrong.")
    st.button(
        "Confirm as it is" if doubts else "Confirm landmarks",
        type="secondary" if doubts else "primary",
        on_click=feedback.attempt,
        args=(editing.confirm, actor(), draft.id, view, doubts),
    )


def scores(draft: Draft, work: Work) -> None:
    """Ask for scar and colour. A measured proposal is pointed out, but only a click makes it the score."""
    skin, visit = work.result.skin, work.visit
    if GRADED_VIEW not in work.result.measurements:
        return
    scar = skin.scar and f"Scar: {skin.scar.score} proposed"
    colour = skin.colour and f"Colour change: {skin.colour.score} proposed"
    choices = {score: str(score) for score in range(MAX_SCORE + 1)}
    with st.container(horizontal=True, gap="medium"):
        _choice(scar or "Scar", choices, _entered(draft, "scar", visit.scar))
        _choice(colour or "Colour change", choices, _entered(draft, "colour", visit.colour))
    hints = ["0 is invisible, 3 is marked."]
    if not visit.markings[GRADED_VIEW].scar:
        hints.append("Trace the scar for a proposal.")
    if not visit.treatment.side and visit.treatment.surgery != "bilateral":
        hints.append("Choose the treated breast for a colour proposal.")
    parts.text(" ".join([*hints, *skin.notes, *(skin.colour.notes if skin.colour else ())]), muted=True)


def answer(draft: Draft, work: Work) -> None:
    parts.answer(
        findings.headline(work.result), findings.priority(work.result), findings.reasons(work.result)
    )
    bound = _bound(
        draft,
        "decision",
        decision(draft) or None,
        lambda value: drafts.update(actor(), draft.id, {"decision": value or ""}),
    )
    _choice("Your grade: confirm or override", _GRADE_WORDS, bound)


def decision(draft: Draft) -> str:
    return draft.state.get("decision", draft.correcting.decision if draft.correcting else "")


def _choice(label: str, words: Mapping[Any, str], bound: dict[str, Any]) -> None:
    st.segmented_control(label, list(words), format_func=words.__getitem__, **bound)


def _entered(draft: Draft, name: str, value: object) -> dict[str, Any]:
    return _bound(
        draft,
        name,
        value,
        lambda new: feedback.attempt(
            editing.change, actor(), draft.id, lambda visit: replace(visit, **{name: new})
        ),
    )


def _treated(draft: Draft, name: str, value: object) -> dict[str, Any]:
    return _bound(
        draft, name, value, lambda new: feedback.attempt(editing.treat, actor(), draft.id, **{name: new})
    )


def _bound(draft: Draft, name: str, value: object, store: Callable[[Any], None]) -> dict[str, Any]:
    """Tie a widget to the draft, which always has the last word on its value."""
    key = f"cosmesis-{name}-{draft.id}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return fields.stored(key, store)
