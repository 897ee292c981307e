"""How a batch ends, whether of photographs or of a table's rows."""

import streamlit as st

from clinic import drafts
from clinic.drafts import Draft
from pages.widgets import feedback, navigation
from pages.widgets.session import actor


def saved(draft: Draft, cases: int, *, everything: bool) -> None:
    """Say that `cases` were saved, then go to the worklist, or back to what is left of the batch."""
    if cases:
        feedback.flash(f"Saved {count(cases)}, to be signed in the Worklist.")
    if everything:
        _finish(draft)
    st.rerun()


def offer_to_finish(draft: Draft) -> None:
    """Show this beside the Save button, never in its place, where a double click would reach it."""
    if st.button("Finish without the rest", type="primary"):
        _finish(draft)


def count(cases: int) -> str:
    return f"{cases:,} case{'s' * (cases != 1)}"


def _finish(draft: Draft) -> None:
    drafts.discard(actor(), draft.id)
    navigation.go("worklist")
