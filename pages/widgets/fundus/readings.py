"""The parts that a draft and a saved case both show: the measures, the rim and other visits."""

from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from clinic import wording
from clinic.method import Measure
from clinic.methods.fundus import report, visits
from clinic.methods.fundus.screening import Screening
from clinic.records import StoredFile
from medcore.fundus.charts import rim_chart, trend_chart
from medcore.fundus.result import Eye
from pages.widgets import parts
from pages.widgets.fundus import viewer
from pages.widgets.session import actor

_CHART_PX = 250
_TILES = 4  # photographs in a row of visits


class Layout(NamedTuple):
    photographs: list[DeltaGenerator]
    measures: DeltaGenerator
    rim: DeltaGenerator


def layout(photographs: int) -> Layout:
    """Put two photographs side by side over their measures, or one beside its own."""
    left, right = parts.columns([1, 1], "photographs")
    if photographs == 1:
        return Layout([left], right, right)
    measures, rim = parts.columns([3, 2], "readings")
    return Layout([left, right], measures, rim)


def measures(screening: Screening) -> None:
    """Show the eyes' measures side by side."""
    names = screening.names
    rows: dict[str, dict[str, str]] = {}
    for slot, photograph in screening.photographs.items():
        for measure in report.eye_measures(photograph):
            rows.setdefault(measure.label, dict.fromkeys(names, "–"))[slot] = _cell(measure)
    parts.table(["Measure", *names.values()], [[label, *cells.values()] for label, cells in rows.items()])
    if screening.referral.asymmetry is not None:
        parts.text(f"The eyes differ by {screening.referral.asymmetry:.2f} in vertical CDR.")


def rim(screening: Screening) -> None:
    if graded := report.rims(screening):
        parts.chart(rim_chart(graded, screening.referral.lines), _CHART_PX)


def other_visits(
    screening: Screening, files: Mapping[str, StoredFile], patient: str, day: date, case_id: int | None
) -> None:
    """Show the CDR over time, and each eye's visit before beside this one."""
    others = visits.others(actor(), patient, case_id) if patient else []
    if not others:
        return
    st.subheader("Visits")
    now = visits.of_screening(screening, day, files)
    if any(not photograph.eye for photograph in screening.photographs.values()):
        parts.notice("A photograph joins this trend once its eye is confirmed.")
    parts.chart(trend_chart([*others, *now], screening.referral.lines), _CHART_PX)
    tiles = []
    for eye in Eye:
        tiles += [(visit, "") for visit in others if visit.eye is eye and visit.day <= day][-1:]
        tiles += [(visit, " (this visit)") for visit in now if visit.eye is eye]
    for column, (visit, note) in zip(st.columns(_TILES), tiles, strict=False):
        with column:
            label = f"{visit.eye.label}, {wording.day(visit.day)}{note}"
            parts.text(label)
            viewer.show(visit.file, visit.result, label, compact=True)


def _cell(measure: Measure) -> str:
    interval = f" ({wording.interval(measure)})" if measure.interval else ""
    return wording.value(measure) + interval
