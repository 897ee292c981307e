"""Browser components, which are plain files with no build step."""

from pathlib import Path
from typing import Any

import streamlit as st

_HERE = Path(__file__).parent


def load(name: str, *files: str, html: str = "", isolated: bool = True) -> Any:
    """Register a component of `files` in this folder. Unless `isolated`, it shares the page's styles."""

    def joined(suffix: str) -> str:
        return "\n".join((_HERE / file).read_text("utf-8") for file in files if file.endswith(suffix))

    return st.components.v2.component(
        name,
        html=html or joined(".html") or None,
        css=joined(".css") or None,
        js=joined(".js"),
        isolate_styles=isolated,
    )
