"""Search every saved case."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from clinic import exports, history, wording
from clinic.access import Actor
from clinic.methods import all_methods
from medcore import spreadsheet
from pages.widgets import case_list, fields, parts
from pages.widgets.session import actor

Choice = TypeVar("Choice")


def kept(label: str) -> dict[str, Any]:
    """Keep a filter while a case is open."""
    return {"key": f"history-{label}", "persist_state": "session"}


def choice(label: str, words: Mapping[Choice, str]) -> Choice | None:
    return st.selectbox(label, list(words), None, lambda code: words[code], placeholder="Any", **kept(label))


def export(who: Actor, wanted: history.CaseFilter, anonymous: bool, write: Callable[[Any], Any]) -> bytes:
    return write(exports.history(who, wanted, deidentified=anonymous))


heading = st.container(horizontal=True, vertical_alignment="center")
with st.container(horizontal=True):
    patient = fields.line("Patient", placeholder="ID or name", **kept("Patient"))
    kind = choice("Kind", {each.kind: each.title for each in all_methods()})
    offered = [each for each in all_methods() if kind in (None, each.kind)]
    outcome = choice(
        "Outcome", {(m.kind, code): words for m in offered for code, words in m.outcomes.items()}
    )
    status = choice("Status", wording.STATUS)
    since, until = (fields.day(label, **kept(label)) for label in ("From", "To"))
kind, code = outcome or (kind or "", "")
wanted = history.CaseFilter(patient, kind=kind, outcome=code, status=status, since=since, until=until)

with heading:
    parts.title("History")
    if actor().can_edit:
        with st.popover("Export"):
            anonymous = st.checkbox(
                "De-identified", help="A random code for each patient, the year, and no free text."
            )
            name = "medcore-history-deidentified" if anonymous else "medcore-history"
            with st.container(horizontal=True):
                parts.download(
                    "CSV", f"{name}.csv", partial(export, actor(), wanted, anonymous, spreadsheet.to_csv)
                )
                parts.download(
                    "Excel", f"{name}.xlsx", partial(export, actor(), wanted, anonymous, spreadsheet.to_excel)
                )

filtered = wanted != history.CaseFilter()
empty = "No case matches. Clear a filter, or check the ID." if filtered else "Saved cases appear here."
case_list.paged(lambda number: history.search(actor(), wanted, number), "history", wanted, empty)
