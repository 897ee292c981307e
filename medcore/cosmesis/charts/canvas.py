"""Free drawing in data coordinates. Each shape carries its own style, so a chart needs only a few layers."""

from typing import Any

import altair as alt
import numpy as np
from numpy.typing import ArrayLike

from medcore import palette
from medcore.cosmesis.planes import GRADES

GRADE_COLOURS = dict(
    zip(GRADES, (palette.GREEN, palette.SKY, palette.ORANGE, palette.VERMILION), strict=True)
)

# Vega-Lite's mark properties that a shape may set, with their defaults, in the order of drawing.
_STYLES: dict[str, dict[str, Any]] = {
    "image": {"url": "", "width": 0, "height": 0},
    "line": {
        "stroke": "transparent",
        "strokeWidth": 0,
        "strokeDash": [1, 0],
        "fill": "transparent",
        "opacity": 1,
    },
    "circle": {"fill": palette.INK, "size": 60, "opacity": 1, "stroke": "white"},
    "text": {"text": "", "fill": palette.INK, "stroke": "transparent", "strokeWidth": 0, "fontSize": 12}
    | {"fontWeight": "normal", "align": "center", "dx": 0, "dy": 0, "angle": 0},
}


class Canvas:
    """Lines, areas, dots and labels on one pair of axes; `x` and `y` add to those Vega-Lite channels."""

    def __init__(self, width: int, height: int, x: dict[str, Any], y: dict[str, Any]) -> None:
        self._width, self._height = width, height
        self._axes = {
            name: {"field": name, "type": "quantitative", **channel} for name, channel in (("x", x), ("y", y))
        }
        self._shapes: dict[str, list[dict[str, Any]]] = {mark: [] for mark in _STYLES}

    def line(self, points: ArrayLike | list, colour: str, width: float = 1, **style: Any) -> None:
        self._add("line", points, stroke=colour, strokeWidth=width, **style)

    def area(self, points: ArrayLike | list, colour: str, opacity: float) -> None:
        self._add("line", points, fill=colour, opacity=opacity)

    def dots(self, points: ArrayLike | list, colour: str, size: int) -> None:
        self._add("circle", points, fill=colour, size=size)

    def text(self, point: ArrayLike, text: str, *, halo: bool = False, **style: Any) -> None:
        if halo:
            self._add("text", [point], text=text, stroke="white", strokeWidth=3, **style)
        self._add("text", [point], text=text, **style)

    def background(self, centre: ArrayLike, url: str) -> None:
        self._add("image", [centre], url=url, width=self._width, height=self._height)

    def chart(self, description: str) -> alt.LayerChart:
        layers = []
        for mark, shapes in self._shapes.items():
            if shapes:
                style = {name: {"expr": f"datum.{name}"} for name in _STYLES[mark]}
                paths = {"detail": {"field": "shape"}, "order": {"field": "step", "type": "quantitative"}}
                definition: Any = {
                    "type": mark,
                    "aria": False,
                    "tooltip": False,
                    "strokeJoin": "round",
                    **style,
                }
                layer = alt.Chart(
                    {"name": mark, "values": shapes},  # named, so that it stays inline with its lists intact
                    mark=definition,
                    encoding=alt.FacetedEncoding(**self._axes, **(paths if mark == "line" else {})),
                    transform=[{"flatten": ["x", "y", "step"]}],
                )
                layers.append(layer)
        size: dict[str, Any] = {"width": self._width, "height": self._height}
        return alt.LayerChart(
            layer=layers, description=description, view={"stroke": None}, autosize="pad", **size
        )

    def _add(self, mark: str, points: ArrayLike | list, **style: Any) -> None:
        x, y = np.round(np.array(points, dtype=float), 4).T.tolist()
        place = {"shape": len(self._shapes[mark]), "x": x, "y": y, "step": list(range(len(x)))}
        self._shapes[mark].append(_STYLES[mark] | style | place)
