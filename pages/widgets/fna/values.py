"""One mass's 30 values as ten rows of three."""

from collections.abc import Callable, Mapping

import streamlit as st

from medcore.errors import InputError
from medcore.fna.features import CHARACTERISTICS, LABELS, NAMES
from medcore.fna.table import csv_file, read_masses
from pages.widgets import parts

_HEADER = ("Characteristic", "Mean", "Standard error", "Worst")
_STEP = len(CHARACTERISTICS)


def as_text(values: Mapping[str, float | None], digits: int = 10) -> dict[str, str]:
    return {name: "" if value is None else f"{value:.{digits}g}" for name, value in values.items()}


def show(texts: Mapping[str, str]) -> None:
    rows = [
        (name.capitalize(), *map(texts.get, NAMES[row::_STEP])) for row, name in enumerate(CHARACTERISTICS)
    ]
    parts.table(_HEADER, rows)


def ask(
    key: str, button: str, texts: Mapping[str, str], keep: Callable[[dict[str, str]], None]
) -> bytes | None:
    """Ask for the values, and `keep` them as they change. Return sound ones, once submitted, as a table."""

    def typed() -> dict[str, str]:
        return {name: st.session_state[f"{key}-{name}"] for name in NAMES}

    with st.container(gap="xxsmall"):
        for column, heading in zip(st.columns(len(_HEADER)), _HEADER, strict=True):
            column.caption(heading)
        for row, characteristic in enumerate(CHARACTERISTICS):
            first, *others = st.columns(len(_HEADER), vertical_alignment="center")
            first.text(characteristic.capitalize())
            for column, name, label in zip(others, NAMES[row::_STEP], LABELS[row::_STEP], strict=True):
                column.text_input(
                    label,
                    texts.get(name, ""),
                    key=f"{key}-{name}",
                    on_change=lambda: keep(typed()),
                    autocomplete="off",
                    label_visibility="collapsed",
                )
    if not st.button(button, key=f"{key}-submit", type="primary"):
        return None
    if blank := [label for label, text in zip(LABELS, typed().values(), strict=True) if not text.strip()]:
        raise InputError(f"Fill in every value. Still blank: {'; '.join(blank)}.")
    file = csv_file([NAMES, list(typed().values())])
    if fault := read_masses(file).faults[0]:
        raise InputError(f"Correct the values: {fault}")
    return file
