"""The glaucoma part of the Evidence page, from the figures that `benchmarks/fundus` wrote."""

import json
from functools import cache
from importlib.resources import files

import streamlit as st

from clinic.records import Json
from medcore.fundus.charts import agreement_chart
from pages.widgets import parts
from pages.widgets.fundus import start

_CHART_PX = 430


def show() -> None:
    sections = {"Accuracy": _tables, "Agreement with experts": _agreement, "Intended use and limits": _card}
    parts.section("Section", sections)(_evidence())


@cache
def _evidence() -> Json:
    return json.loads(files("medcore.fundus").joinpath("evidence.json").read_bytes())


def _tables(evidence: Json) -> None:
    parts.benchmark_tables(evidence["tables"], ".3f")


def _agreement(evidence: Json) -> None:
    parts.text("Each point is a photograph. On the line, the method and the experts agree.", muted=True)
    for column, (method, label) in zip(
        parts.columns([1, 1], "agreement"), start.METHODS.items(), strict=True
    ):
        with column:
            st.subheader(label)
            pairs = [pair for pair in evidence["agreement"] if pair["method"] == method]
            parts.chart(agreement_chart(pairs), _CHART_PX)


def _card(evidence: Json) -> None:
    for heading, text in evidence["card"].items():
        st.subheader(heading)
        parts.text(text)
