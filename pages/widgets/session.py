"""Who is at this browser, and what their tab remembers."""

import streamlit as st
from streamlit.runtime.state import get_session_state

from clinic import logins
from clinic.access import Actor


def actor() -> Actor:
    """Return the signed-in person. Every clinic operation checks them again."""
    if "actor" not in st.session_state:
        refresh()
    return st.session_state["actor"]


def refresh() -> None:
    current = logins.identify(st.context.cookies.get(logins.COOKIE, ""))
    # A tab can reconnect after someone else signs in on the same browser; nothing may carry over.
    if st.session_state.get("actor", current).id != current.id:
        st.session_state.clear()
    st.session_state["actor"] = current


def forget_past_widgets() -> None:
    """Streamlit keeps every widget's callback until the tab closes, and with it the case that it acts on."""
    state = get_session_state()._state
    known = state._new_widget_state.widget_metadata
    for widget in known.keys() - state._old_state.keys() - state._new_widget_state.keys():
        del known[widget]


def query_number(name: str) -> int | None:
    value = st.query_params.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 10 else None
