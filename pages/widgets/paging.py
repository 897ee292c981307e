"""Turning the pages of a long list, which starts again when its `view` changes."""

import streamlit as st

from pages.widgets import parts


def number(key: str, view: object) -> int:
    last_view, page = st.session_state.get(f"{key}-page", (view, 0))
    return page if last_view == view else 0


def buttons(key: str, view: object, page: int, has_more: bool) -> None:
    def turn(to: int) -> None:
        st.session_state[f"{key}-page"] = (view, to)

    if page or has_more:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Previous", disabled=not page, on_click=turn, args=(page - 1,))
            st.button("Next", disabled=not has_more, on_click=turn, args=(page + 1,))
            parts.text(f"Page {page + 1}", muted=True)
