"""What lies one click below the grade: its reasons, the measures, the skin, and earlier visits."""

from collections.abc import Callable, Mapping

import altair as alt
import streamlit as st

from clinic.methods.cosmesis import findings, photographs
from clinic.methods.cosmesis.stored import Work
from clinic.records import StoredFile
from medcore.cosmesis import charts
from medcore.cosmesis.grading import Verdict
from medcore.cosmesis.measures import TITLES
from medcore.cosmesis.photo import difference_map
from medcore.cosmesis.visit import GRADED_VIEW, VIEWS, VisitResult
from medcore.cosmesis.wording import SCALES, amount, nearness
from medcore.intake.image import display_jpeg
from pages.widgets import parts
from pages.widgets.session import actor

MAP_SIDE_PX = 900


def show(
    work: Work,
    files: Mapping[str, StoredFile],
    follow_up: Callable[[], None],
    *,
    revealed: bool,
    returning: bool = False,
) -> None:
    """Show one section at a time. For a `returning` patient, the follow-up is the first one shown."""
    result = work.result
    sections: dict[str, Callable[[], None]] = {}
    if result.suggestion.shape:
        sections["Why this grade"] = lambda: _reasons(result)
    if result.measurements:
        sections["All measures"] = lambda: _measures(result)
    if result.skin.colour or result.skin.scar:
        sections["Colour and scar"] = lambda: _skin(result, files[GRADED_VIEW] if revealed else None)
    sections["Follow-up"] = follow_up
    parts.section("Detail", sections, index=len(sections) - 1 if returning else 0)()


def _reasons(result: VisitResult) -> None:
    shape, rule = result.suggestion.shape, result.suggestion.rule
    lbc = result.measurements[GRADED_VIEW].values["LBC"]

    def view(verdict: Verdict, planes: alt.TopLevelMixin, legend: str) -> None:
        st.subheader(f"{verdict.planes.name}: {verdict.grade}")
        parts.text(nearness(verdict, lbc))
        parts.chart(planes)
        parts.text(legend, muted=True)
        parts.chart(charts.contributions_chart(verdict))

    left, right = parts.columns([1, 1], "reasons")
    with left:
        if rule:
            legend = (
                "Three grey planes divide the grades. The coloured sheet is at this patient's colour score."
            )
            view(rule, charts.rule_planes_chart(rule), legend)
        else:
            parts.text("The published rule needs scores for scar and colour.", muted=True)
    if shape:
        with right:
            legend = "The planes along the two measures that count most, with the others as in this patient."
            view(shape, charts.shape_planes_chart(shape), legend)
            parts.chart(charts.probabilities_chart(shape))


def _measures(result: VisitResult) -> None:
    found = result.measurements
    header = ["Measure", *(title for view in found for title in (VIEWS[view], "Relative"))]
    rows = [
        [f"{title} ({name})"]
        + [
            amount(form, each) if form in each.values else "no nipple"
            for each in found.values()
            for form in (name, f"p{name}")
        ]
        for name, title in TITLES.items()
    ]
    scales = ["Scale", *(cell for each in found.values() for cell in (SCALES[each.scale_source], ""))]
    parts.table(header, [*rows, scales])


def _skin(result: VisitResult, file: StoredFile | None) -> None:
    numbers, picture = parts.columns([1, 1], "skin")
    with numbers:
        parts.measures(findings.skin_measures(result.skin))
        parts.text(
            "Differences are the treated side minus the other, or the scar minus the skin beside it.",
            muted=True,
        )
    if colour := result.skin.colour:
        with picture:
            if file:
                painted = difference_map(photographs.pixels(actor(), file), colour)
                parts.picture(
                    display_jpeg(painted, MAP_SIDE_PX),
                    "Where the treated breast differs in colour",
                    caption=True,
                )
            else:
                parts.text("The difference map is hidden with the photographs.", muted=True)
