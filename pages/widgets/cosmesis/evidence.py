"""The cosmesis part of the Evidence page."""

import json
from importlib.resources import files

import streamlit as st

from pages.widgets import parts

_LIMITS = """
- **Landmark detection, colour and scar have not been validated on patients.** No patient photographs are
  public, so they were tested on drawn torsos only. Check every landmark, and treat the scores as proposals.
- **The combined grade cannot be validated with these data,** which have no scar or colour scores. It is the
  worse of two views, so it leans towards the worse grade.
- The shape model learnt from 143 patients photographed by one group, whose skin tones are not recorded.
- The published rule comes from 59 patients, all Caucasian, whose scar and colour were a panel's mean scores.
- A frontal photograph misses what shows only from the side, or in movement.
"""


def show() -> None:
    st.subheader("Intended use")
    st.markdown(
        "Measuring breast symmetry on a frontal photograph after conserving surgery on one side, and "
        "suggesting a Harris grade for a clinician to confirm."
    )
    st.subheader("Limits")
    st.markdown(_LIMITS)
    for package in ("medcore.cosmesis", "medcore.cosmesis.photo"):
        parts.benchmark_tables(json.loads((files(package) / "evidence.json").read_bytes())["tables"])
    parts.text(
        "Measures and grades: BCCT.core (Cardoso and colleagues, Porto), published with Sousa and Cardoso, "
        "AI Communications 2013, in a GPL-3.0 repository. The weights are for research and evaluation.",
        muted=True,
    )
