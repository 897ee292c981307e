"""A photograph with its outlines, to inspect and, on a draft, to correct."""

from collections.abc import Callable

import streamlit as st

from clinic.records import StoredFile
from medcore.fundus.overlay import CUP_COLOUR, DISC_COLOUR
from medcore.fundus.referral import with_interval
from medcore.fundus.result import EyeResult, Method
from pages.widgets import components, feedback, parts

_DETAIL_PX = 3072  # the longer side sent to the browser; the disc is about an eighth of it
_COMPACT_PX = 1400

_viewer = components.load(
    "fundus_viewer", "touch.js", "fundus/viewer.html", "fundus/viewer.css", "fundus/viewer.js"
)


def show(
    file: StoredFile,
    result: EyeResult,
    label: str,
    *,
    on_edit: Callable[[list, list], None] | None = None,
    compact: bool = False,
) -> None:
    """Show `result` over `file`. With `on_edit`, which gets the disc and the cup, they can be changed."""
    key = f"{'tile' if compact else 'viewer'}-{file.id}"

    def edited() -> None:
        if on_edit and (edit := st.session_state[key].get("edit")):
            st.session_state[f"{key}-stamp"] = edit["stamp"]
            feedback.attempt(on_edit, edit["disc"], edit["cup"])

    data = {
        "url": parts.file_url(file, _COMPACT_PX if compact else _DETAIL_PX),
        "size": result.size,
        "disc": result.disc,
        "cup": result.cup,
        "label": label,
        "readout": _readout(result, compact),
        "colours": {"disc": DISC_COLOUR, "cup": CUP_COLOUR},
        "editable": on_edit is not None,
        "compact": compact,
        "stamp": st.session_state.get(f"{key}-stamp"),
    }
    _viewer(data=data, key=key, on_edit_change=edited)


def _readout(result: EyeResult, compact: bool) -> str:
    if result.vcdr is None:
        return "Ungradable"
    by_hand = " · clinician's outline" if result.method is Method.CLINICIAN else ""
    return (
        f"{'CDR' if compact else 'Vertical CDR'} {with_interval(result.vcdr, result.vcdr_interval)}{by_hand}"
    )
