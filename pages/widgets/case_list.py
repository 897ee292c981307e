"""Lists of cases."""

from collections.abc import Callable, Sequence
from html import escape

from clinic import wording
from clinic.history import Page
from clinic.methods import method
from clinic.records import CaseSummary
from pages.widgets import components, navigation, paging, parts

_table = components.load(
    "case_list", "case_list.js", html='<div class="mc-cases mc-scroll"></div>', isolated=False
)


def show(cases: Sequence[CaseSummary], key: str, *, with_priority: bool = False) -> None:
    """Show cases; a click opens the case, or its patient."""
    header = ("Date", "Patient", "Kind", "Suggested result", "Priority" if with_priority else "Status")
    markup = parts.table_markup(header, (_cells(case, with_priority) for case in cases))
    if opened := _table(data=markup, key=key, on_opened_change=lambda: None).opened:
        navigation.go("patient" if opened["page"] == "patient" else "case", id=opened["id"])


def paged(
    fetch: Callable[[int], Page], key: str, view: object, empty: str, *, with_priority: bool = False
) -> None:
    """Show one page of cases at a time, going back to the first when `view` changes."""
    page = fetch(number := paging.number(key, view))
    if page.cases:
        show(page.cases, key, with_priority=with_priority)
    else:
        parts.notice(empty)
    paging.buttons(key, view, number, page.has_more)


def _cells(case: CaseSummary, with_priority: bool) -> tuple[str, ...]:
    def link(page: str, row_id: int, markup: str, css: str = "") -> str:
        target = f'href="/{page}?id={row_id}" data-page="{page}" data-id="{row_id}"'
        return f'<a class="{css}" {target}>{markup}</a>'

    verdicts = "".join(
        f'<br><span class="mc-muted">{escape(label)}: {escape(words)}</span>'
        for label, words in wording.verdicts(case)
    )
    result = link("case", case.id, parts.headline_markup(case.headline), "mc-open")
    return (
        wording.day(case.taken_on),
        link("patient", case.patient_id, escape(case.patient.label)),
        escape(method(case.kind).title) + (f", {case.side}" if case.side else ""),
        f"{parts.symbol(case.priority)} {result}{verdicts}",
        wording.PRIORITY[case.priority] if with_priority else wording.STATUS[case.status],
    )
