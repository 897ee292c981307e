"""What a page asks of the browser itself."""

from pathlib import Path

import streamlit as st

from pages.widgets import components

# Streamlit fetches each element's code at its first use, which would hold up a tab's first result.
_NEEDED_FOR_A_RESULT = (
    "FileUploader",
    "ArrowVegaLiteChart",
    "embed",
    "vega-interpreter",
    "TextInput",
    "TextArea",
    "NumberInput",
    "DateInput",
    "Selectbox",
    "Checkbox",
    "ButtonGroup",
    "DataFrame",
)
_STATIC = Path(st.__file__).with_name("static")
_SCRIPTS = [
    f"/static/js/{file.name}"
    for name in _NEEDED_FOR_A_RESULT
    for file in _STATIC.glob(f"static/js/{name}.*.js")
]
_preload = components.load("preload", "preload.js")
_screen = components.load("screen", "screen.js")
_refused_files = components.load("refused_files", "refused_files.js")


def preload() -> None:
    """Fetch the code for charts, tables and forms while the browser is idle."""
    _preload(data=_SCRIPTS, key="unseen-preload")


def screen(name: str) -> None:
    """Scroll to the top when `name` changes. Streamlit does so only when the page changes."""
    _screen(data=name, key="unseen-screen")


def watch_refusals(box: str) -> None:
    """Have the browser report the files that the upload box with the key `box` would not send."""
    data = {"box": box, "known": refusals(box)}
    _refused_files(data=data, key=f"unseen-refusals-{box}", on_refusals_change=lambda: None)


def refusals(box: str) -> list[str]:
    """Return a sentence for each reason that `watch_refusals` has seen."""
    return st.session_state.get(f"unseen-refusals-{box}", {}).get("refusals") or []
