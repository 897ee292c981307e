"""The FNA charts, for the page and the report alike."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from medcore import palette
from medcore.fna.explanation import Backdrop, Driver

_CLASSES = ["Benign", "Malignant"]
_COLOURS = [palette.BLUE, palette.VERMILION]
_PLACE = ["plus", "minus", "first", "second"]
_TITLES = {
    "plus": "Distance from the malignant centre, d+",
    "minus": "Distance from the benign centre, d−",
    "first": "First principal component",
    "second": "Second principal component",
}
WIDTH, HEIGHT = 400, 300


def distance_chart(
    backdrop: Backdrop, masses: pd.DataFrame | None = None, selected: Sequence[float] = ()
) -> alt.LayerChart:
    """Draw the SCH distance space with both radii and the decision boundary.

    Parameters
    ----------
    backdrop : Backdrop
    masses : pandas.DataFrame, optional
        Other masses to draw, from `mass_points`.
    selected : sequence of float
        The place of the mass to highlight.
    """
    x, y = _axes("plus", "minus")
    dashed = {"strokeDash": [5, 4], "strokeWidth": 1.2}
    radii = alt.Chart(_values([dict(zip(_PLACE, backdrop.radii, strict=False))]))
    line = [dict(zip(_PLACE, point, strict=False)) for point in backdrop.boundary]
    guides = [
        radii.mark_rule(color=palette.VERMILION, **dashed).encode(x),
        radii.mark_rule(color=palette.BLUE, **dashed).encode(y=y),
        radii.mark_text(
            text="malignant radius", y=2, dx=-4, align="right", baseline="top", color=palette.VERMILION
        ).encode(x),
        radii.mark_text(text="benign radius", x=4, dy=9, align="left", color=palette.BLUE).encode(y=y),
        alt.Chart(_values(line)).mark_line(color=palette.INK, strokeWidth=1.5).encode(x, y, order="minus:Q"),
        alt.Chart(_values(line[:1]))
        .mark_text(text="SCH boundary", dx=6, align="left", color=palette.INK)
        .encode(x, y),
    ]
    return _scatter(backdrop, masses, selected, x, y, guides)


def component_chart(
    backdrop: Backdrop, masses: pd.DataFrame | None = None, selected: Sequence[float] = ()
) -> alt.LayerChart:
    """Draw the first two principal components of the 30 features; the parameters are `distance_chart`'s."""
    return _scatter(backdrop, masses, selected, *_axes("first", "second"), [])


def mass_points(places: ArrayLike, ids: Sequence[str], results: Sequence[str]) -> pd.DataFrame:
    """Return masses as the two scatter charts take them."""
    return pd.DataFrame(np.reshape(places, (-1, len(_PLACE))), columns=_PLACE).assign(
        Mass=ids, Result=results
    )


def driver_chart(drivers: Sequence[Driver]) -> alt.LayerChart:
    """Draw each feature's value against the ranges that hold 90% of benign and of malignant cases."""
    bars, marks = [], []
    for driver in drivers:
        ends = (*driver.benign, *driver.malignant, driver.value)
        low, span = min(ends), (max(ends) - min(ends)) or 1
        push = " → malignant" if driver.effect > 0 else " → benign" if driver.effect < 0 else ""
        name = f"{driver.label}: {driver.value:.4g}{push}"
        marks.append({"name": name, "at": (driver.value - low) / span})
        for kind, (start, stop) in zip(_CLASSES, (driver.benign, driver.malignant), strict=True):
            words = (
                f"{kind[0]} {start:.3g} to {stop:.3g}"
                if stop < 1000
                else f"{kind[0]} {start:.0f} to {stop:.0f}"
            )
            bars.append(
                {
                    "name": name,
                    "kind": kind,
                    "at": (start - low) / span,
                    "to": (stop - low) / span,
                    "range": words,
                }
            )
    x = alt.X("at:Q", axis=None, scale=alt.Scale(domain=[-0.02, 1.4], nice=False))
    y = alt.Y("name:N", sort=None, title=None, axis=alt.Axis(labelLimit=300, ticks=False, domain=False))
    ranges = alt.Chart(_values(bars)).encode(y=y, yOffset="kind:N", color=_colour(None))
    return alt.layer(
        ranges.mark_bar(height=8, opacity=0.75).encode(x, x2="to:Q"),
        ranges.mark_text(align="right", x="width", fontSize=10).encode(text="range:N"),
        alt.Chart(_values(marks)).mark_tick(color=palette.INK, thickness=3, size=26, opacity=1).encode(x, y),
    ).properties(width=WIDTH - 100, height=HEIGHT - 50, description="Features against each class's range")


def curve_chart(points: Sequence[Sequence[float]], x_title: str, y_title: str) -> alt.LayerChart:
    """Draw (x, y, low, high) points on the unit square, with their band and the diagonal."""
    unit = alt.Scale(domain=[0, 1])
    x, y = alt.X("x:Q", title=x_title, scale=unit), alt.Y("y:Q", title=y_title, scale=unit)
    curve = alt.Chart(_values([dict(zip(("x", "y", "low", "high"), each, strict=True)) for each in points]))
    diagonal = alt.Chart(_values([{"x": 0, "y": 0}, {"x": 1, "y": 1}]))
    return alt.layer(
        diagonal.mark_line(color=palette.GREY, strokeDash=[4, 4]).encode(x, y),
        curve.mark_area(color=palette.SKY, opacity=0.3).encode(x, alt.Y("low:Q", title=y_title), y2="high:Q"),
        curve.mark_line(color=palette.BLUE, point=len(points) < 12).encode(x, y),
    ).properties(width=WIDTH, height=HEIGHT, description=f"{y_title} against {x_title.lower()}")


def _values(rows: list[dict]) -> dict:
    return {"values": rows}


def _axes(horizontal: str, vertical: str) -> tuple[alt.X, alt.Y]:
    options = {
        "scale": {"zero": False, "nice": False, "padding": 12},
        "axis": {"grid": False, "tickCount": 6},
    }
    return (
        alt.X(f"{horizontal}:Q", title=_TITLES[horizontal], **options),
        alt.Y(f"{vertical}:Q", title=_TITLES[vertical], **options),
    )


def _colour(title: str | None) -> alt.Color:
    legend = alt.Legend(orient="bottom", title=title, titleOrient="left", symbolOpacity=1)
    return alt.Color("kind:N", scale=alt.Scale(domain=_CLASSES, range=_COLOURS), legend=legend)


def _scatter(
    backdrop: Backdrop,
    masses: pd.DataFrame | None,
    selected: Sequence[float],
    x: alt.X,
    y: alt.Y,
    guides: list[alt.Chart],
) -> alt.LayerChart:
    cases = pd.DataFrame(backdrop.places, columns=_PLACE).assign(kind=np.take(_CLASSES, backdrop.malignant))
    shape = alt.Shape("kind:N", scale=alt.Scale(domain=_CLASSES, range=["circle", "triangle-up"]))
    points = alt.Chart(cases).mark_point(filled=True, size=34, opacity=0.45, aria=False)
    layers = [points.encode(x, y, color=_colour("Confirmed cases"), shape=shape), *guides]
    if masses is not None:
        size = 60 if len(masses) < 100 else 12
        crosses = alt.Chart(masses).mark_point(
            shape="cross", filled=True, color=palette.INK, size=size, aria=False
        )
        layers.append(crosses.encode(x, y, tooltip=["Mass:N", "Result:N"]))
    if len(selected):
        chosen = alt.Chart(_values([dict(zip(_PLACE, selected, strict=True))])).encode(x, y)
        layers += [
            chosen.mark_point(
                shape="diamond", size=260, fill=palette.YELLOW, stroke=palette.INK, strokeWidth=2, opacity=1
            ),
            chosen.mark_text(text="This mass", dy=-16, stroke="white", strokeWidth=4, aria=False),
            chosen.mark_text(text="This mass", dy=-16, color=palette.INK),
        ]
    return alt.layer(*layers).properties(
        width=WIDTH, height=HEIGHT, description="Masses among the training cases"
    )
