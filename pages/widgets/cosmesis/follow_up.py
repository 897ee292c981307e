"""A patient's visits side by side, and the measures over time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import streamlit as st

from clinic import wording
from clinic.methods.cosmesis import findings
from clinic.methods.cosmesis.stored import Work
from clinic.records import CaseRecord, StoredFile
from medcore.cosmesis import charts
from medcore.cosmesis.measures import P_FORMS, TITLES
from medcore.cosmesis.visit import GRADED_VIEW
from medcore.cosmesis.wording import since_surgery
from pages.widgets import parts
from pages.widgets.session import actor

CARD_PX = 230
TRENDS = {
    "Position (cm)": ("LBC", "BRA", "UNR"),
    "Contour (cm)": ("BCE", "BCD"),
    "Area (cm²)": ("BAD", "BOD"),
    "Scale-free": P_FORMS[:3],
}


@dataclass(frozen=True)
class Entry:
    day: date
    work: Work
    files: Mapping[str, StoredFile]
    decision: str
    case_id: int | None = None  # None for the visit being entered

    @classmethod
    def of(cls, case: CaseRecord) -> "Entry":
        return cls(case.taken_on, Work.of_case(case), case.files, case.decision, case.id)


def show(entries: Sequence[Entry]) -> None:
    if len(entries) < 2:
        parts.notice("Once this patient has another visit, the visits appear here side by side.")
        return
    entries = sorted(entries, key=lambda entry: entry.day)
    key = f"earlier-photographs-{[entry.case_id for entry in entries]}"
    revealed = actor().can_edit and st.toggle("Show the visits' photographs", key=key)
    with st.container(horizontal=True):
        for entry in entries:
            with st.container(border=True, width=CARD_PX, gap="xsmall"):
                _card(entry, revealed)

    measured = [(e.day, found) for e in entries if (found := e.work.result.measurements.get(GRADED_VIEW))]
    events = {
        label: day
        for entry in entries
        for label, day in findings.treatment_dates(entry.work.visit.treatment).items()
    }
    if len(measured) > 1:
        trend = st.radio("Measures over time, arms down", list(TRENDS), horizontal=True)
        parts.chart(charts.trend_chart(measured, TRENDS[trend], events))
        key_words = (f"{name}: {TITLES[name.removeprefix('p')].lower()}." for name in TRENDS[trend])
        parts.text(" ".join(key_words), muted=True)
        if any(found.scale_source == "estimated" for _, found in measured):
            parts.text("A hollow point's scale was estimated: compare the scale-free measures.", muted=True)


def _card(entry: Entry, revealed: bool) -> None:
    visit, result = entry.work.visit, entry.work.result
    if entry.case_id:
        st.page_link(
            "pages/case.py", label=f"**{wording.day(entry.day)}**", query_params={"id": str(entry.case_id)}
        )
    else:
        st.markdown("**This visit**")
    parts.text(since_surgery(visit.treatment.surgery, visit.treatment.surgery_on, entry.day), muted=True)
    if revealed and GRADED_VIEW in entry.files:
        parts.picture(
            parts.file_url(entry.files[GRADED_VIEW], 2 * CARD_PX), f"Photograph of {wording.day(entry.day)}"
        )
    elif GRADED_VIEW in result.measurements:
        parts.chart(charts.outline_chart(visit.markings[GRADED_VIEW], width=CARD_PX - 45))
    parts.text(findings.headline(result))
    parts.facts(
        [("Clinician", entry.decision.capitalize()), ("Patient", (visit.own_rating or "").capitalize())]
    )
