"""What made a score, how sure the shape model is, and how the measures change between visits."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import pairwise

import altair as alt
import numpy as np

from medcore import palette
from medcore.cosmesis.charts.canvas import GRADE_COLOURS, Canvas
from medcore.cosmesis.grading import Verdict
from medcore.cosmesis.measures import Measurement
from medcore.cosmesis.planes import GRADES
from medcore.cosmesis.wording import factor
from medcore.wording import percent


def contributions_chart(verdict: Verdict, width: int = 330) -> alt.LayerChart:
    """Draw each factor's share of the score end to end, over the four grades."""
    planes = verdict.planes
    terms = {name: term for name, term in planes.terms(verdict.values).items() if planes.weights[name]}
    start, end = min(0, planes.cuts[0]), max(planes.cuts[-1] * 1.3, verdict.score * 1.15, 0.1)
    rows = len(terms) + 1
    canvas = Canvas(
        width,
        22 * (rows + 1),
        {"scale": {"domain": [start, end], "nice": False}, "axis": None},
        {"scale": {"domain": [rows, -1], "nice": False}, "axis": None},
    )
    for grade, (low, high) in zip(GRADES, pairwise([start, *planes.cuts, end]), strict=True):
        canvas.area([(low, -1), (high, -1), (high, rows), (low, rows)], GRADE_COLOURS[grade], 0.3)
        canvas.text(((low + high) / 2, -0.5), grade.capitalize())
    totals = np.cumsum([0, *terms.values()])
    for row, (name, (low, high)) in enumerate(zip(terms, pairwise(totals), strict=True)):
        canvas.line([(low, row + 0.5), (high, row + 0.5)], palette.INK, 9)
        canvas.text((high, row + 0.5), f"+{high - low:.2f}", align="left", dx=4)
        canvas.text((start, row + 0.5), factor(name, verdict.values[name]), align="right", dx=-6)
    canvas.dots([(verdict.score, rows - 0.5)], palette.INK, 130)
    canvas.text((verdict.score, rows - 0.5), f"{verdict.score:.2f}", align="left", dx=9, fontWeight="bold")
    canvas.text((start, rows - 0.5), "Score", align="right", dx=-6, fontWeight="bold")
    return canvas.chart(f"What each factor adds to the score of {verdict.score:.2f}")


def probabilities_chart(verdict: Verdict, width: int = 300) -> alt.LayerChart:
    """Draw the shape model's probability of each grade."""
    canvas = Canvas(
        width,
        76,
        {"scale": {"domain": [0, 1]}, "axis": None},
        {"scale": {"domain": [3.5, -0.5], "nice": False}, "axis": None},
    )
    for row, (grade, chance) in enumerate(verdict.probabilities.items()):
        canvas.line([(0, row), (chance, row)], GRADE_COLOURS[grade], 13)
        canvas.text((0, row), grade.capitalize(), align="right", dx=-6)
        canvas.text((chance, row), percent(chance), align="left", dx=5)
    return canvas.chart("The probability of each grade, from shape alone")


def trend_chart(
    visits: Sequence[tuple[date, Measurement]],
    names: Sequence[str],
    events: Mapping[str, date],
    width: int = 460,
) -> alt.LayerChart:
    """Draw the measures `names` over time, with a rule at each event. Estimated scales are hollow points."""
    rows = [
        {"date": day.isoformat(), "measure": name, "value": found.values[name], "scale": found.scale_source}
        for day, found in visits
        for name in names
        if name in found.values
    ]
    when = alt.X(
        "date:T",
        title=None,
        scale=alt.Scale(type="utc", padding=25),
        axis=alt.Axis(format="%d %b %Y", tickCount=4),
    )
    colours = alt.Scale(
        domain=list(names), range=[palette.BLUE, palette.VERMILION, palette.GREEN, palette.PURPLE]
    )
    base = alt.Chart(alt.Data(values=rows)).encode(
        when, alt.Y("value:Q", title="Difference"), alt.Color("measure:N", scale=colours, title=None)
    )
    points = base.mark_point(size=90, opacity=1).encode(
        shape=alt.Shape("measure:N", title=None, scale=alt.Scale(domain=list(names))),
        fill=alt.when(alt.datum.scale == "estimated")
        .then(alt.value("white"))
        .otherwise(alt.Fill("measure:N", scale=colours, title=None)),
        tooltip=["measure:N", alt.Tooltip("value:Q", format=".2f"), "scale:N"],
    )
    marks = alt.Chart(
        alt.Data(values=[{"date": day.isoformat(), "event": name} for name, day in events.items()])
    )
    rules = marks.mark_rule(color=palette.GREY, strokeDash=[4, 3]).encode(when)
    labels = marks.mark_text(angle=270, align="right", dy=-7, y=0, color=palette.INK).encode(
        when, text="event:N"
    )
    return alt.LayerChart(layer=[rules, labels, base.mark_line(), points], width=width, height=220)
