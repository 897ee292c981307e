"""The rim round the clock, the vertical CDR over time, and its agreement with experts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

import altair as alt

from medcore import palette
from medcore.fundus.geometry import RAY_HOURS, Measures
from medcore.fundus.referral import Lines
from medcore.fundus.result import Eye, EyeResult

_WIDTH, _HEIGHT = 340, 170  # pixels
_COLOURS, _DASHES, _SHAPES = [palette.BLUE, palette.VERMILION], [[1, 0], [6, 3]], ["circle", "square"]
_HOUR_LABEL = "datum.value % 12 == 0 ? ['12', 'top'] : datum.value == 6 ? ['6', 'bottom'] : datum.value"
_POLES = ((0, 1), (5, 7), (11, 12))  # clock hours


@dataclass(frozen=True)
class Visit:
    """One confirmed eye on one day, with what photographed and what outlined it."""

    day: date
    eye: Eye
    result: EyeResult
    camera: str
    model: str


def rim_chart(eyes: Mapping[str, Measures], lines: Lines) -> alt.TopLevelMixin:
    """Draw each named eye's rim width by clock hour, over the zones in which a thin rim refers."""
    points = [
        {"eye": name, "hour": round(hour, 3), "rim": rim}
        for name, measures in eyes.items()
        for hour, rim in zip([*RAY_HOURS.tolist(), 12], [*measures.rim, measures.rim[0]], strict=True)
    ]
    zones = [{"hour": start, "end": end, "rim": lines.polar_rim, "floor": 0} for start, end in _POLES]
    hour = alt.X(
        "hour:Q",
        title="Clock hour in the photograph",
        scale={"domain": [0, 12], "nice": False},
        axis={"values": list(range(13)), "labelExpr": _HOUR_LABEL, "grid": False, "labelFlush": True},
    )
    rim = alt.Y("rim:Q", title="Rim ÷ disc diameter", scale={"domain": [0, 0.5]}, axis={"tickCount": 5})
    names = list(eyes)
    legend = {"orient": "top", "title": None, "symbolType": "stroke"} if len(names) > 1 else None
    return alt.layer(
        _chart(zones)
        .mark_rect(color=palette.ORANGE, opacity=0.3)
        .encode(hour, rim, x2="end:Q", y2="floor:Q"),
        _chart([{"hour": 6, "rim": 0}])
        .mark_text(text="too thin", dy=-8, color=palette.INK)
        .encode(hour, rim),
        _chart(points)
        .mark_line(clip=True)
        .encode(
            hour,
            rim,
            alt.Color("eye:N", scale={"domain": names, "range": _COLOURS}, legend=legend),
            alt.StrokeDash("eye:N", scale={"domain": names, "range": _DASHES}, legend=legend),
        ),
        width=_WIDTH,
        height=_HEIGHT,
    )


def changes(visits: Sequence[Visit]) -> dict[date, str]:
    """Return the days on which an eye's camera or model differed from its visit before, and which."""
    changed: dict[date, set[str]] = {}
    for eye in Eye:
        own = sorted((visit for visit in visits if visit.eye is eye), key=lambda visit: visit.day)
        for before, after in pairwise(own):
            for name in ("camera", "model"):
                if getattr(before, name) != getattr(after, name):
                    changed.setdefault(after.day, set()).add(name)
    return {day: f"{' and '.join(sorted(names))} changed".capitalize() for day, names in changed.items()}


def trend_chart(visits: Sequence[Visit], lines: Lines) -> alt.TopLevelMixin:
    """Draw the vertical CDR of graded `visits` with its intervals, marking changes of camera or model."""
    points = [
        {"day": str(visit.day), "eye": visit.eye.label, "vcdr": visit.result.vcdr}
        | dict(zip(("low", "high"), visit.result.vcdr_interval or [visit.result.vcdr] * 2, strict=True))
        | {"shift": -4 if visit.eye is Eye.OD else 4}
        for visit in visits
    ]
    marks = [{"day": str(day), "change": words} for day, words in changes(visits).items()]
    first, last = min(visit.day for visit in visits), max(visit.day for visit in visits)
    margin = max((last - first) / 12, timedelta(days=3))
    day = alt.X(
        "day:T",
        title=None,
        scale={"type": "utc", "domain": [str(first - margin), str(last + margin)]},
        axis={"format": "%-d %b %Y", "tickCount": 4, "grid": False},
    )
    vcdr = alt.Y(
        "vcdr:Q", title="Vertical CDR, 90% interval", scale={"domain": [0, 1]}, axis={"tickCount": 5}
    )
    names, legend = [eye.label for eye in Eye], {"orient": "top", "title": None, "symbolOpacity": 1}
    colour = alt.Color("eye:N", scale={"domain": names, "range": _COLOURS}, legend=legend)
    shape = alt.Shape("eye:N", scale={"domain": names, "range": _SHAPES}, legend=legend)
    shift, line = {"expr": "datum.shift"}, [{"vcdr": lines.vcdr}]
    return alt.layer(
        _chart(line).mark_rule(color=palette.GREY).encode(vcdr),
        _chart(line)
        .mark_text(text="Referral line", align="left", x=3, dy=-7, color=palette.INK)
        .encode(vcdr),
        _chart(marks).mark_rule(color=palette.GREY, strokeDash=[3, 3]).encode(day),
        _chart(marks)
        .mark_text(align="right", dx=-4, y={"expr": "height - 8"}, color=palette.INK)
        .encode(day, text="change:N"),
        _chart(points).mark_line(opacity=0.4).encode(day, vcdr, alt.Color("eye:N", legend=legend)),
        _chart(points).mark_rule(xOffset=shift, strokeWidth=2).encode(day, colour, y="low:Q", y2="high:Q"),
        _chart(points)
        .mark_point(xOffset=shift, filled=True, size=70, opacity=1)
        .encode(day, vcdr, colour, shape),
        width=_WIDTH,
        height=_HEIGHT,
    )


def agreement_chart(pairs: Sequence[Mapping[str, object]]) -> alt.TopLevelMixin:
    """Draw each photograph's `automatic` vertical CDR against its `expert` one, by `set`."""
    unit = {"domain": [0, 1]}
    expert = alt.X("expert:Q", title="Experts' vertical CDR", scale=unit, axis={"tickCount": 5})
    automatic = alt.Y("automatic:Q", title="Automatic vertical CDR", scale=unit, axis={"tickCount": 5})
    legend = {"orient": "top", "title": None}
    return alt.layer(
        _chart([{"expert": end, "automatic": end} for end in (0, 1)])
        .mark_line(color=palette.GREY, strokeWidth=1)
        .encode(expert, automatic),
        _chart([dict(pair) for pair in pairs])
        .mark_point(filled=True, size=45)
        .encode(
            expert,
            automatic,
            alt.Color("set:N", scale={"range": [*_COLOURS, palette.GREEN, palette.PURPLE]}, legend=legend),
            alt.Shape("set:N", legend=legend),
        ),
        width=_WIDTH,
        height=_WIDTH,
    )


def _chart(rows: list[dict]) -> alt.Chart:
    return alt.Chart({"values": rows})
