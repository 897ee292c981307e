"""The clinic's referral lines."""

import streamlit as st

from clinic import settings
from medcore.fundus.referral import LINE_RANGES, Lines
from pages.widgets import parts
from pages.widgets.session import actor

_LABELS = {
    "vcdr": "Vertical CDR at or above",
    "polar_rim": "Upper or lower rim ÷ disc at or below",
    "asymmetry": "Difference in CDR between the eyes at or above",
    "pressure": "Pressure in mmHg at or above",
}


def show() -> None:
    st.subheader("Referral lines")
    parts.text(
        "They apply to work that is not yet saved. A saved case keeps the lines that it was judged by."
    )
    lines, usual = settings.load(Lines), Lines()
    with st.form("fundus-lines", width=520):
        values = {
            name: st.number_input(
                f"{label} (usually {getattr(usual, name):g})",
                *LINE_RANGES[name],
                getattr(lines, name),
                1.0 if name == "pressure" else 0.01,
                "%g",
            )
            for name, label in _LABELS.items()
        }
        if st.form_submit_button("Save the lines", type="primary"):
            settings.store(actor(), Lines(**{name: round(value, 2) for name, value in values.items()}))
            parts.notice("The lines are saved.", "good")
