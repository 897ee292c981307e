"""Choosing between the shipped model and the clinic's own."""

from collections.abc import Callable

import streamlit as st

from clinic import local_models, wording
from clinic.records import Json
from pages.widgets import parts
from pages.widgets.session import actor


def show(kind: str, show_report: Callable[[Json], None]) -> None:
    """List the clinic's models of a kind, each with its validation and a button to use it."""
    versions = local_models.versions(actor(), kind)
    active = next((each.version for each in versions if each.active), None)
    with st.container(horizontal=True, vertical_alignment="center"):
        parts.text(f"New cases are scored by {active or 'the shipped model'}. Saved cases never change.")
        if active:
            st.button(
                "Go back to the shipped model", on_click=local_models.activate, args=(actor(), kind, None)
            )
    for each in versions:
        label = (
            f"{each.version}, {wording.day(each.created_at.astimezone())}{' (in use)' if each.active else ''}"
        )
        with st.expander(label, expanded=each is versions[0]):
            parts.text(f"Trained by {each.author}", muted=True)
            show_report(each.report)
            if not each.active:
                arguments = (actor(), kind, each.version)
                st.button("Use this model", key=each.version, on_click=local_models.activate, args=arguments)
