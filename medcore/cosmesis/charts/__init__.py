"""Altair charts of fixed size, for the page and the report alike."""

from medcore.cosmesis.charts.outline import outline_chart
from medcore.cosmesis.charts.planes import rule_planes_chart, shape_planes_chart
from medcore.cosmesis.charts.scores import contributions_chart, probabilities_chart, trend_chart

__all__ = [
    "contributions_chart",
    "outline_chart",
    "probabilities_chart",
    "rule_planes_chart",
    "shape_planes_chart",
    "trend_chart",
]
