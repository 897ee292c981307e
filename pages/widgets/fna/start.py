"""The empty page: what to bring, and the ways to bring it."""

import streamlit as st

from clinic import drafts
from clinic.methods.fna import scoring
from clinic.records import Upload
from medcore.fna.table import pasted_table, template
from pages.widgets import feedback, parts, workspace
from pages.widgets.fna import micrograph, values
from pages.widgets.session import actor

_EXAMPLE_STEP = 24  # every 24th public case
_TYPING = f"{scoring.KIND}/typing"  # a draft of half-typed values


def show() -> None:
    ways = {
        "Upload a table": _upload,
        "Type or paste one mass": _type,
        "Measure a micrograph": micrograph.start,
    }
    parts.section("Source", ways)()


def _begin(upload: Upload) -> None:
    table = scoring.read(upload.data)
    scoring.score(table, scoring.scorer_for(actor(), table))  # a refused table leaves no draft
    workspace.begin(scoring.KIND, {scoring.TABLE: upload}, {"named": scoring.identifiers(table)})


def _example() -> None:
    from medcore.fna.example import example_table  # loads scikit-learn

    _begin(Upload("Public example.csv", example_table(_EXAMPLE_STEP)))


def _upload() -> None:
    parts.text(
        "Bring a CSV or Excel table with a row for each mass and the 30 nuclear features: the mean, standard "
        "error and worst value of radius, texture, perimeter, area, smoothness, compactness, concavity, "
        "concave points, symmetry and fractal dimension. Columns for patient, side, site and accession "
        f"number are optional. Up to {scoring.MAX_ROWS:,} rows."
    )
    workspace.uploader("FNA table", "fna-table", lambda uploads: _begin(uploads[0]), max_mb=20)
    with st.container(horizontal=True):
        st.button("Try the example", on_click=_example)
        parts.download("Download the template", "fna-template.csv", template)


def _keep_typed(texts: dict[str, str]) -> None:
    if kept := drafts.unsaved(actor(), _TYPING):
        drafts.update(actor(), kept[0].id, texts)
    else:
        drafts.start(actor(), _TYPING, state=texts)


def _type() -> None:
    typing, pasting = parts.columns([3, 2], "typing")
    with typing, feedback.refusals():
        kept = drafts.unsaved(actor(), _TYPING)
        texts = drafts.get(actor(), kept[0].id).state if kept else {}
        if typed := values.ask("typed", "Score the typed mass", texts, _keep_typed):
            _begin(Upload("Typed mass.csv", typed))
            for draft in kept:
                drafts.discard(actor(), draft.id)
            st.rerun()
    with pasting, feedback.refusals():
        with st.form("pasted", border=False):
            text = st.text_area(
                "Or paste a row: the 30 values in the template's order, or with a header", height=200
            )
            pasted = st.form_submit_button("Score the pasted mass")
        if pasted:
            _begin(Upload("Pasted mass.csv", pasted_table(text)))
            st.rerun()
