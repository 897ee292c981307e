"""Lists of cases."""

from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path

import streamlit as st

from clinic import wording
from clinic.history import Page
from clinic.methods import method
from clinic.records import CaseSummary
from pages.widgets import navigation, parts

_table = st.components.v2.component(
    "case_list",
    html='<div class="mc-cases"></div>',
    js=Path(__file__).with_suffix(".js").read_text("utf-8"),
    isolate_styles=False,
)


def show(cases: Sequence[CaseSummary], key: str, *, with_priority: bool = False) -> None:
    """Show cases; a click opens the case, or its patient."""
    header = ("Date", "Patient", "Kind", "Suggested result", "Priority" if with_priority else "Status")
    head = "".join(f'<th scope="col">{name}</th>' for name in header)
    rows = "".join(_row(case, with_priority) for case in cases)
    markup = f'<table class="mc-table"><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>'
    if opened := _table(data=markup, key=key, on_opened_change=lambda: None).opened:
        navigation.go("patient" if opened["page"] == "patient" else "case", id=opened["id"])


def paged(
    fetch: Callable[[int], Page], key: str, view: object, empty: str, *, with_priority: bool = False
) -> None:
    """Show one page of cases at a time, going back to the first when `view` changes."""
    page = fetch(number := page_number(key, view))
    if page.cases:
        show(page.cases, key, with_priority=with_priority)
    else:
        parts.notice(empty)
    pager(key, view, number, page.has_more)


def page_number(key: str, view: object) -> int:
    last_view, number = st.session_state.get(f"{key}-page", (view, 0))
    return number if last_view == view else 0


def pager(key: str, view: object, number: int, has_more: bool) -> None:
    def turn(to: int) -> None:
        st.session_state[f"{key}-page"] = (view, to)

    if number or has_more:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Previous", disabled=not number, on_click=turn, args=(number - 1,))
            st.button("Next", disabled=not has_more, on_click=turn, args=(number + 1,))
            parts.text(f"Page {number + 1}", muted=True)


def _row(case: CaseSummary, with_priority: bool) -> str:
    def link(page: str, row_id: int, words: str, css: str = "") -> str:
        target = f'href="/{page}?id={row_id}" data-page="{page}" data-id="{row_id}"'
        return f'<a class="{css}" {target}>{escape(words)}</a>'

    verdicts = "".join(
        f'<br><span class="mc-muted">{escape(label)}: {escape(words)}</span>'
        for label, words in wording.verdicts(case)
    )
    cells = (
        wording.day(case.taken_on),
        link("patient", case.patient_id, case.patient.label),
        escape(method(case.kind).title) + (f", {case.side}" if case.side else ""),
        f"{parts.symbol(case.priority)} {link('case', case.id, case.headline, 'mc-open')}{verdicts}",
        wording.PRIORITY[case.priority] if with_priority else wording.STATUS[case.status],
    )
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
