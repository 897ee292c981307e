"""A micrograph with its nuclei's outlines."""

from collections.abc import Callable, Sequence

import streamlit as st

from clinic.records import Json, StoredFile
from pages.widgets import components, parts

_SHOWN_SIDE = 3000  # pixels
_editor = components.load(
    "nucleus_editor",
    "touch.js",
    "fna/nucleus_editor.css",
    "fna/nucleus_editor.js",
    html='<div class="nuclei"></div>',
)


def show(
    image: StoredFile,
    size: Sequence[int],
    nuclei: Sequence[object],
    key: str,
    edit: Callable[[Json], None] | None = None,
) -> None:
    """Show the outlines, which are in the pixels of an image of `size` (w, h).

    With `edit`, it is called with {"add": [x, y]}, {"trace": points}, {"index": i, "outline": points}
    or {"remove": i}.
    """
    data = {"url": parts.file_url(image, _SHOWN_SIDE), "size": size, "nuclei": nuclei, "editable": bool(edit)}

    def changed() -> None:
        if edit and (change := st.session_state[key].get("edit")):
            st.session_state[f"{key}-turn"] = st.session_state.get(f"{key}-turn", 0) + 1
            edit(change)

    # A refused edit changes no outline, so the turn is what makes the browser draw the stored ones again.
    _editor(data=data | {"turn": st.session_state.get(f"{key}-turn", 0)}, key=key, on_edit_change=changed)
