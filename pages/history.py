"""Search every saved case."""

from datetime import date

import streamlit as st

from clinic import exports, history, wording
from clinic.methods import KINDS, all_methods, method
from medcore import spreadsheet
from pages.widgets import case_list, parts
from pages.widgets.saving import EARLIEST
from pages.widgets.session import actor


def chosen_outcome(choice: tuple[str, str]) -> str:
    return method(choice[0]).outcomes[choice[1]]


def day(label: str) -> date | None:
    return st.date_input(
        label, None, EARLIEST, format="YYYY-MM-DD", key=f"history-{label}", persist_state="session"
    )


heading = st.container(horizontal=True, vertical_alignment="center")
kept = {"index": None, "placeholder": "Any", "persist_state": "session"}
with st.container(horizontal=True):
    patient = st.text_input(
        "Patient",
        placeholder="ID or name",
        key="history-patient",
        autocomplete="off",
        persist_state="session",
    )
    kind = st.selectbox(
        "Kind", KINDS, format_func=lambda kind: method(kind).title, key="history-kind", **kept
    )
    outcomes = [(m.kind, code) for m in all_methods() if kind in (None, m.kind) for code in m.outcomes]
    outcome = st.selectbox("Outcome", outcomes, format_func=chosen_outcome, key="history-outcome", **kept)
    status = st.selectbox(
        "Status", wording.STATUS, format_func=wording.STATUS.get, key="history-status", **kept
    )
    since, until = day("From"), day("To")
kind, code = outcome or (kind or "", "")
wanted = history.CaseFilter(patient, kind=kind, outcome=code, status=status, since=since, until=until)

who = actor()
with heading:
    parts.title("History")
    if who.can_edit:
        with st.popover("Export"):
            anonymous = st.checkbox(
                "De-identified", help="A random code for each patient, the year, and no free text."
            )
            name = "medcore-history-deidentified" if anonymous else "medcore-history"
            with st.container(horizontal=True):
                for label, suffix, write in (
                    ("CSV", "csv", spreadsheet.to_csv),
                    ("Excel", "xlsx", spreadsheet.to_excel),
                ):
                    parts.download(
                        label,
                        f"{name}.{suffix}",
                        lambda write=write: write(exports.history(who, wanted, deidentified=anonymous)),
                    )

filtered = wanted != history.CaseFilter()
empty = "No case matches. Clear a filter, or check the ID." if filtered else "Saved cases appear here."
case_list.paged(lambda number: history.search(who, wanted, number), "history", wanted, empty)
