"""A draft's table and its results, read and scored once."""

import streamlit as st

from clinic import files
from clinic.drafts import Draft
from clinic.methods.fna import scoring
from medcore.fna.model import Recipe
from medcore.fna.table import MassTable
from pages.widgets import workspace
from pages.widgets.session import actor

CACHE = {"max_entries": 8, "ttl": 900, "show_spinner": False}  # these hold patients' data
_RECIPES = {Recipe.DEFAULT.value: "Recommended model", Recipe.PAPER.value: "The paper's method"}


def table_of(draft: Draft) -> MassTable:
    return _read(draft.files[scoring.TABLE].id)


def batch_of(draft: Draft) -> scoring.Batch:
    scorer = scoring.scorer_for(actor(), table_of(draft), draft.state.get("method", Recipe.DEFAULT))
    return _score(draft.files[scoring.TABLE].id, scorer.version, scorer.checked)


def choose_method(draft: Draft) -> None:
    st.selectbox(
        "Method",
        list(_RECIPES),
        list(_RECIPES).index(draft.state.get("method", Recipe.DEFAULT)),
        _RECIPES.__getitem__,
        label_visibility="collapsed",
        width=200,
        **workspace.kept(draft, "method"),
    )


@st.cache_resource(**CACHE)  # type: ignore[call-overload]
def _read(file_id: str) -> MassTable:
    return scoring.read(files.read(actor(), file_id).data)


@st.cache_resource(**CACHE)  # type: ignore[call-overload]
def _score(file_id: str, version: str, checked: bool) -> scoring.Batch:
    return scoring.score(_read(file_id), scoring.Scorer(version, checked))
