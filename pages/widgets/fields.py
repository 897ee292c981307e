"""Input fields that several pages use."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

import streamlit as st

from clinic.text import MAX_LINE_CHARACTERS, MAX_NOTE_CHARACTERS

_EARLIEST = date(1900, 1, 1)
_NOTES_HEIGHT_PX = 68


def stored(key: str, store: Callable[[Any], object]) -> dict[str, Any]:
    """Return a widget's options that hand each new value to `store`, before the page is redrawn."""
    return {"key": key, "on_change": lambda: store(st.session_state[key])}


def line(label: str, value: str = "", **options: Any) -> str:
    # A shared browser must not offer one patient's details for the next.
    return st.text_input(label, value, MAX_LINE_CHARACTERS, autocomplete="off", **options)


def reason(label: str, key: str | None = None) -> str:
    return st.text_input(label, "", MAX_NOTE_CHARACTERS, key, autocomplete="off")


def notes(value: str, **options: Any) -> str:
    return st.text_area("Notes", value, _NOTES_HEIGHT_PX, MAX_NOTE_CHARACTERS, **options)


def day(label: str, value: date | None = None, **options: Any) -> Any:
    """Ask for a date. The answer can be None only if `value` is."""
    return st.date_input(label, value, min(_EARLIEST, value or _EARLIEST), format="YYYY-MM-DD", **options)


def optional(label: str, choices: Mapping[str, str], value: str, **options: Any) -> str:
    """Show a select box of codes that may be left empty."""
    codes = ["", *choices]
    index = codes.index(value) if value in codes else 0
    return st.selectbox(label, codes, index, lambda code: choices.get(code, "Not stated"), **options)


def password(label: str = "Your password, to sign", key: str | None = None) -> str:
    # A browser that filled this in would sign for whoever sits at it.
    return st.text_input(label, key=key, type="password", autocomplete="new-password")
