"""One mass's result and its reasons."""

from collections.abc import Sequence

import altair as alt
import pandas as pd
import streamlit as st

from clinic.methods.fna import METHOD, YOKOHAMA, statements
from clinic.methods.fna.scoring import PRIORITIES
from medcore.fna import charts
from medcore.fna.explanation import Backdrop, MassResult
from medcore.wording import percent
from pages.widgets import parts


def answer(result: MassResult, category: str = "") -> None:
    parts.answer(result.headline, PRIORITIES[result.outcome], statements(result))
    if METHOD.agrees(result.outcome, category) is False:
        yours, its = YOKOHAMA[category].lower(), result.outcome.words.lower()
        parts.notice(f"Disagreement: your category is {yours}, but the model says {its}.", "problem")


def draw(chart: alt.LayerChart, height: int = 330) -> None:
    parts.chart(chart, height, canvas=True)


def show(result: MassResult, backdrop: Backdrop | None, masses: pd.DataFrame | None = None) -> None:
    """Show where the mass lies among the training cases and a table's other `masses`, and why."""
    if backdrop:
        parts.text(
            "The dots and triangles are cases of known diagnosis. Similar masses lie close together.",
            muted=True,
        )
        spaces(backdrop, result.place, masses)
    if result.drivers:
        _reasons(result)


def spaces(
    backdrop: Backdrop,
    selected: Sequence[float] = (),
    masses: pd.DataFrame | None = None,
    key: str = "spaces",
) -> None:
    """Show the distance space beside the principal components."""
    drawings = (charts.distance_chart, charts.component_chart)
    for column, chart in zip(parts.columns([1, 1], key), drawings, strict=True):
        with column:
            draw(chart(backdrop, masses, selected))


def _reasons(result: MassResult) -> None:
    """Show the features that drove the result, each classifier's view, and the nearest training cases."""
    features, others = parts.columns([3, 2], "drivers")
    with features:
        st.subheader("What drove the result" if result.views else "Its most unusual features")
        parts.text(
            "The black mark is this mass. Each bar holds 90% of the benign (B) or malignant (M) cases.",
            muted=True,
        )
        draw(charts.driver_chart(result.drivers), 290)
    with others:
        if result.views:
            st.subheader("Each classifier's probability")
            parts.facts((name, percent(probability)) for name, probability in result.views)
        st.subheader("Nearest training cases")
        parts.table(
            ("Case", "Diagnosis", "Distance (0 is identical)"),
            [
                (n.number, "Malignant" if n.malignant else "Benign", f"{n.distance:.2f}")
                for n in result.neighbours
            ],
        )
