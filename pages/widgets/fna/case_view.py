"""A saved mass, as stored."""

import streamlit as st

from clinic.methods.fna.scoring import MICROGRAPH, RESULT
from clinic.records import CaseRecord
from pages.widgets import parts
from pages.widgets.fna import explanation, nucleus_editor, values


def show(case: CaseRecord) -> None:
    result = RESULT.validate_python(case.result)
    explanation.answer(result, case.decision)
    inputs = case.inputs
    parts.facts(
        [("Mass", inputs["mass"]), ("Site", inputs["site"]), ("Accession number", inputs["accession"])]
    )
    explanation.show(result, result.backdrop)
    if MICROGRAPH in case.files:
        nucleus_editor.show(case.files[MICROGRAPH], inputs["size"], inputs["nuclei"], f"nuclei-{case.id}")
    with st.expander("The 30 values"):
        values.show(values.as_text(inputs["features"]))
