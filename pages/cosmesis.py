"""Measure a breast photograph and grade the cosmetic outcome."""

import streamlit as st

from clinic.methods.cosmesis import KIND, METHOD
from pages.widgets import parts, workspace
from pages.widgets.cosmesis import upload, workbench

draft = workspace.current(KIND)
workspace.header(METHOD.title, draft)

if upload.waiting(draft):
    upload.crop_step(draft)
elif draft and draft.files:
    workbench.show(draft)
else:
    parts.text(
        "Bring a photograph from the front, with the arms down, from the neck to below the breasts, in even"
        " light. A skin mark 25 cm below the sternal notch gives the scale. Arms-up and side views are "
        "optional."
    )
    upload.box("Photographs of one visit", draft)
    st.button("Try the example", on_click=upload.example, help="A drawn torso, not a patient.")
    workspace.unsaved(KIND)
