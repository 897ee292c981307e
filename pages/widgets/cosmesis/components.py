"""The two browser components: the landmark editor and the crop box."""

from pathlib import Path

import streamlit as st


def _read(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)


landmark_editor = st.components.v2.component(
    "cosmesis_editor",
    html=_read("editor.html"),
    css=_read("editor.css"),
    js=_read("drawing.js", "viewport.js", "editor_view.js", "editor.js"),
)
crop_box = st.components.v2.component(
    "cosmesis_crop",
    html='<div class="crop">\n<svg role="group" aria-label="The photograph and its crop"></svg></div>',
    css=_read("editor.css"),
    js=_read("drawing.js", "crop.js"),
)
