"""Volumes, and how often the suggestions agreed with clinicians and with outcomes."""

from datetime import date, timedelta

import streamlit as st

from clinic import history
from clinic.methods import method
from pages.widgets import parts
from pages.widgets.session import actor

PERIODS = {"Last 30 days": 30, "Last 12 months": 365, "All time": None}


def share(agreement: history.Agreement) -> str:
    agreed, compared = agreement.agreed, agreement.compared
    return f"{agreed:,} of {compared:,} ({agreed / compared:.0%})" if compared else "None to compare"


parts.title("Overview")
days = parts.section("Period", PERIODS, index=1)
since = date.today() - timedelta(days) if days else None

if totals := history.totals(actor(), since):
    parts.table(
        (
            "Kind",
            "Cases",
            "Unsigned",
            "Agreed with the signing clinician",
            "Agreed with the confirmed outcome",
        ),
        [
            (
                method(kind).title,
                f"{t.cases:,}",
                f"{t.unsigned:,}",
                share(t.with_clinicians),
                share(t.with_outcomes),
            )
            for kind, t in totals.items()
        ],
    )
    parts.text(
        "Agreement counts only cases where both sides made a definite call. Clinicians see the suggestion "
        "first, and confirmed cases are rarely a fair sample, so neither share measures accuracy.",
        muted=True,
    )
    volumes = [
        {"Month": f"{month:%Y-%m}", "Kind": method(kind).title, "Cases": count}
        for month, kind, count in history.monthly_volumes(actor(), since)
    ]
    bars = {
        "mark": {"type": "bar", "tooltip": True},
        "encoding": {
            "x": {
                "field": "Month",
                "type": "ordinal",
                "scale": {"paddingOuter": 2},
                "title": None,
                "axis": {"labelAngle": 0, "labelOverlap": True},
            },
            "y": {"field": "Cases", "type": "quantitative", "axis": {"tickMinStep": 1}},
        },
    }
    st.header("Cases each month")
    for column, kind in zip(st.columns(len(totals)), totals, strict=True):
        title = method(kind).title
        column.vega_lite_chart(
            [row for row in volumes if row["Kind"] == title], bars | {"title": title, "height": 240}
        )
else:
    parts.notice("No cases in this period. Volumes and agreement appear once cases are saved.")
