"""One mass's 30 values as ten rows of three."""

from collections.abc import Mapping

import streamlit as st

from medcore.errors import InputError
from medcore.fna.features import CHARACTERISTICS, LABELS, NAMES
from medcore.fna.table import csv_file, read_masses
from pages.widgets import parts

_HEADER = ("Characteristic", "Mean", "Standard error", "Worst")
Values = Mapping[str, float | None]


def show(values: Values) -> None:
    step = len(CHARACTERISTICS)
    parts.table(
        _HEADER,
        [
            (name.capitalize(), *(_text(values[each]) for each in NAMES[row::step]))
            for row, name in enumerate(CHARACTERISTICS)
        ],
    )


def form(key: str, button: str, values: Values | None = None) -> bytes | None:
    """Ask for the values; once sound ones are submitted, return them as a table file."""
    step, typed = len(CHARACTERISTICS), {}
    with st.form(key, border=False):
        for row in range(step):
            with st.container(horizontal=True):
                for name, label in zip(NAMES[row::step], LABELS[row::step], strict=True):
                    value = _text(values[name]) if values else ""
                    typed[name] = st.text_input(label, value, key=f"{key}-{name}", autocomplete="off")
        submitted = parts.action(button, f"{key}-submit", in_form=True, type="primary")
    if not submitted:
        return None
    if blank := [label for name, label in zip(NAMES, LABELS, strict=True) if not typed[name].strip()]:
        raise InputError(f"Fill in every value. Still blank: {'; '.join(blank)}.")
    file = csv_file([NAMES, [typed[name] for name in NAMES]])
    if fault := read_masses(file).faults[0]:
        raise InputError(f"Correct the values: {fault}")
    return file


def _text(value: float | None) -> str:
    return "" if value is None else f"{value:.10g}"
