"""A photograph with its landmarks and measures: editable in a draft, read-only in a case."""

from contextlib import suppress
from dataclasses import asdict
from functools import partial

import streamlit as st

from clinic.drafts import Draft
from clinic.methods.cosmesis import editing
from clinic.records import Json
from medcore.cosmesis.landmarks import MARK_CM
from medcore.cosmesis.marking import Marking
from medcore.cosmesis.measures import TITLES, Measurement, measure
from medcore.cosmesis.overlays import overlays
from medcore.cosmesis.visit import GRADED_VIEW, View
from medcore.cosmesis.wording import amount
from medcore.errors import InputError
from pages.widgets import components, feedback, parts
from pages.widgets.session import actor

_SCRIPTS = ("drawing.js", "viewport.js", "editor_view.js", "editor.js")
_editor = components.load(
    "cosmesis_editor", "touch.js", *(f"cosmesis/{name}" for name in ("editor.html", "editor.css", *_SCRIPTS))
)


def edit(draft: Draft, view: View, marking: Marking) -> None:
    file = draft.files[view]
    key = f"editor-{draft.id}-{file.id}"
    measurement = None
    with suppress(InputError):  # the panel beside the editor gives the cause
        measurement = measure(marking.straightened())
    data = _data(marking, measurement, parts.file_url(file)) | {
        "editable": True,
        "withScar": view == GRADED_VIEW,
        "guess": file.details.get("guess"),
        "acknowledged": st.session_state.get(f"{key}-heard", 0),
    }
    _editor(data=data, key=key, on_edit_change=partial(_receive, draft.id, view, key))


def show(marking: Marking, measurement: Measurement, url: str | None, key: str) -> None:
    """Draw stored landmarks and measures; without `url`, on a plain ground."""
    _editor(data=_data(marking, measurement, url), key=key)


def _data(marking: Marking, measurement: Measurement | None, url: str | None) -> Json:
    measures = []
    if measurement:
        strokes = overlays(marking.straightened())
        measures = [
            {
                "name": name,
                "title": title,
                "value": amount(name, measurement),
                "share": amount(f"p{name}", measurement),
                "strokes": list(map(vars, strokes[name])),
            }
            for name, title in TITLES.items()
            if name in measurement.values
        ]
    return {
        "marking": asdict(marking),
        "url": url,
        "measures": measures,
        "acknowledged": 0,
        "markCm": MARK_CM,
    }


def _receive(draft_id: str, view: View, key: str) -> None:
    if message := st.session_state[key].get("edit"):
        st.session_state[f"{key}-heard"] = message["number"]
        feedback.attempt(editing.mark, actor(), draft_id, view, message["marking"], message["retrace"])
