"""The FNA charts, for the page and the report alike."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from medcore import palette
from medcore.fna.explanation import Backdrop, Driver

_CLASSES = ["Benign", "Malignant"]
_COLOURS = [palette.BLUE, palette.VERMILION, palette.INK]
_SHAPES = ["circle", "triangle-up", "cross"]
_UPLOADED = "In your table"
_PLACE = ["plus", "minus", "first", "second"]
_TITLES = {
    "plus": "d+, from the malignant centre",
    "minus": "d−, from the benign centre",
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
    dashed: dict[str, Any] = {"strokeDash": [5, 4], "strokeWidth": 1.2}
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
        alt.Chart(_values(line[-1:]))
        .mark_text(text="SCH boundary", dy=-9, align="right", color=palette.INK)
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
    x = alt.X("at:Q", axis=None, scale=alt.Scale(domain=[-0.02, 1.5], nice=False))
    y = alt.Y("name:N", sort=None, title=None, axis=alt.Axis(labelLimit=300, ticks=False, domain=False))
    ranges = alt.Chart(_values(bars)).encode(y=y, yOffset="kind:N", color=_legend(_CLASSES)["color"])
    return alt.LayerChart(
        layer=[
            ranges.mark_bar(height=8, opacity=0.75).encode(x, x2="to:Q"),
            ranges.mark_text(align="right", x="width", fontSize=10).encode(text="range:N"),
            alt.Chart(_values(marks))
            .mark_tick(color=palette.INK, thickness=3, size=26, opacity=1)
            .encode(x, y),
        ]
    ).properties(width=WIDTH - 70, height=HEIGHT, description="Features against each class's range")


def curve_chart(points: Sequence[Sequence[float]], x_title: str, y_title: str) -> alt.LayerChart:
    """Draw (x, y, low, high) points on the unit square, with their band and the diagonal."""
    unit = alt.Scale(domain=[0, 1])
    x, y = alt.X("x:Q", title=x_title, scale=unit), alt.Y("y:Q", title=y_title, scale=unit)
    curve = alt.Chart(_values([dict(zip(("x", "y", "low", "high"), each, strict=True)) for each in points]))
    diagonal = alt.Chart(_values([{"x": 0, "y": 0}, {"x": 1, "y": 1}]))
    return alt.LayerChart(
        layer=[
            diagonal.mark_line(color=palette.GREY, strokeDash=[4, 4]).encode(x, y),
            curve.mark_area(color=palette.SKY, opacity=0.3).encode(
                x, alt.Y("low:Q", title=y_title), y2="high:Q"
            ),
            curve.mark_line(color=palette.BLUE, point=len(points) < 12).encode(x, y),
        ]
    ).properties(width=WIDTH, height=HEIGHT, description=f"{y_title} against {x_title.lower()}")


def _values(rows: list[dict]) -> dict:
    return {"values": rows}


def _axes(horizontal: str, vertical: str) -> tuple[alt.X, alt.Y]:
    options: dict[str, Any] = {
        "scale": {"zero": False, "nice": False, "padding": 12},
        "axis": {"grid": False, "tickCount": 6},
    }
    return (
        alt.X(f"{horizontal}:Q", title=_TITLES[horizontal], **options),
        alt.Y(f"{vertical}:Q", title=_TITLES[vertical], **options),
    )


def _legend(kinds: list[str]) -> dict[str, Any]:
    """Return colour and shape channels, so that no class is told by colour alone."""
    legend = {"orient": "top", "title": None, "offset": 4, "symbolOpacity": 1}
    return {
        "color": alt.Color("kind:N", scale={"domain": kinds, "range": _COLOURS}, legend=legend),
        "shape": alt.Shape("kind:N", scale={"domain": kinds, "range": _SHAPES}, legend=legend),
    }


def _scatter(
    backdrop: Backdrop,
    masses: pd.DataFrame | None,
    selected: Sequence[float],
    x: alt.X,
    y: alt.Y,
    guides: list[alt.Chart],
) -> alt.LayerChart:
    cases = pd.DataFrame(backdrop.places, columns=_PLACE).assign(kind=np.take(_CLASSES, backdrop.malignant))
    by_kind = _legend(_CLASSES if masses is None else [*_CLASSES, _UPLOADED])
    points = alt.Chart(cases).mark_point(filled=True, size=34, fillOpacity=0.45, opacity=1, aria=False)
    layers = [points.encode(x, y, **by_kind), *guides]
    if masses is not None:
        size = 70 if len(masses) < 100 else 14
        crosses = alt.Chart(masses.assign(kind=_UPLOADED)).mark_point(filled=True, size=size, aria=False)
        layers.append(crosses.encode(x, y, tooltip=["Mass:N", "Result:N"], **by_kind))
    if len(selected):
        chosen = alt.Chart(_values([dict(zip(_PLACE, selected, strict=True))])).encode(x, y)
        layers += [
            chosen.mark_point(
                shape="diamond", size=260, fill=palette.YELLOW, stroke=palette.INK, strokeWidth=2, opacity=1
            ),
            chosen.mark_text(text="This mass", dy=-16, stroke="white", strokeWidth=4, aria=False),
            chosen.mark_text(text="This mass", dy=-16, color=palette.INK),
        ]
    return alt.LayerChart(layer=layers).properties(
        width=WIDTH, height=HEIGHT, description="Masses among the training cases"
    )
