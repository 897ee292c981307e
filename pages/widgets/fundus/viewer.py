"""A photograph with its outlines, to inspect and, on a draft, to correct."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from clinic.records import StoredFile
from medcore.errors import InputError
from medcore.fundus.overlay import CUP_COLOUR, DISC_COLOUR
from medcore.fundus.referral import with_interval
from medcore.fundus.result import EyeResult, Method
from pages.widgets import parts

_DETAIL_PX = 3072  # the longer side sent to the browser; the disc is about an eighth of it
_COMPACT_PX = 1400

_html, _css, _js = (
    Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".html", ".css", ".js")
)
_viewer = st.components.v2.component("fundus_viewer", html=_html, css=_css, js=_js)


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
            try:
                on_edit(edit["disc"], edit["cup"])
            except InputError as error:
                parts.flash(str(error), "problem")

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
