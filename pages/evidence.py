"""What was measured for each method, and its limits."""

import streamlit as st

from clinic.methods import KINDS, method
from pages.widgets import navigation, parts

parts.title("Evidence", "Measured on public data by the project's benchmarks")
kind = st.radio(
    "Method",
    KINDS,
    format_func=lambda kind: method(kind).title,
    horizontal=True,
    label_visibility="collapsed",
)
navigation.method_widgets(kind, "evidence").show()
