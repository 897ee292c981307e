"""Page parts that keep users' text as text. Streamlit's own would read it as Markdown."""

import base64
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from clinic import downloads, wording
from clinic.method import Measure
from clinic.records import Json, Priority, StoredFile
from pages.widgets.session import actor

if TYPE_CHECKING:
    import altair as alt

Option = TypeVar("Option")
Tone = Literal["info", "good", "caution", "problem"]
_INTERVAL = re.compile(r"\([\d.]+–[\d.]+\)")
_SYMBOLS = {Priority.URGENT: "▲", Priority.UNASSESSED: "■", Priority.UNCERTAIN: "◆", Priority.ROUTINE: "●"}


def title(words: str, subtitle: str = "") -> None:
    st.html(f'<div class="mc-title"><h1>{escape(words)}</h1><p>{escape(subtitle)}</p></div>')


def text(words: str, *, muted: bool = False) -> None:
    st.html(f'<p class="mc-text{" mc-muted" if muted else ""}">{escape(words)}</p>')


def notice(words: str, tone: Tone = "info") -> None:
    role = "alert" if tone == "problem" else "status"
    st.html(f'<p class="mc-notice mc-{tone}" role="{role}">{escape(words)}</p>')


def answer(headline: str, priority: Priority, details: Sequence[str] = ()) -> None:
    """Show the result that a clinician reads first, with its reasons under it."""
    lines = "".join(f"<li>{escape(line)}</li>" for line in details)
    st.html(
        f'<section class="mc-answer mc-{priority.name.lower()}" aria-label="Result">'
        f"<h2>{symbol(priority)} {headline_markup(headline)}</h2>"
        f"{f'<ul>{lines}</ul>' if lines else ''}</section>"
    )


def headline_markup(headline: str) -> str:
    """Return a headline's HTML, in which no interval breaks across lines."""
    return _INTERVAL.sub(r'<span class="mc-unbroken">\g<0></span>', escape(headline))


def symbol(priority: Priority) -> str:
    """Return the HTML of a shape that tells priorities apart without colour."""
    return (
        f'<span class="mc-symbol mc-{priority.name.lower()}" aria-hidden="true">{_SYMBOLS[priority]}</span>'
    )


def facts(pairs: Iterable[tuple[str, str]]) -> None:
    """Show labelled values in a row that wraps; empty ones are left out."""
    items = "".join(f"<div><dt>{escape(a)}</dt><dd>{escape(b)}</dd></div>" for a, b in pairs if b)
    st.html(f'<dl class="mc-facts">{items}</dl>')


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Show a short table whole. It is quicker than `st.dataframe`, and screen readers can read it."""
    markup = table_markup(header, ([escape(str(cell)) for cell in row] for row in rows))
    st.html(f'<div class="mc-scroll" tabindex="0">{markup}</div>')


def table_markup(header: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    """Return the HTML of a table whose cells are HTML already."""
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in header)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<table class="mc-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def benchmark_tables(tables: Iterable[Json], number_format: str = "") -> None:
    """Show the tables of an `evidence.json`, each with its title and note."""

    def cell(value: object) -> object:
        return "" if value is None else format(value, number_format) if isinstance(value, float) else value

    for each in tables:
        st.subheader(each["title"])
        text(each["note"], muted=True)
        header = list(dict.fromkeys(column for row in each["rows"] for column in row))
        table(header, [[cell(row.get(column)) for column in header] for row in each["rows"]])


def measures(values: Iterable[Measure]) -> None:
    rows = [(m.label, m.side.capitalize(), wording.value(m), wording.interval(m)) for m in values]
    header = ("Measure", "Side", "Value", "Uncertainty")
    used = [n for n in range(len(header)) if any(row[n] for row in rows)]
    table([header[n] for n in used], [[row[n] for n in used] for row in rows])


def chart(drawing: "alt.TopLevelMixin", height: int | None = None, *, canvas: bool = False) -> None:
    """Show a chart across its column at `height`, or at its own size. A `canvas` suits many points."""
    # The tests validate every chart; doing it here would cost more than the rest of the page.
    spec = drawing.to_dict(validate=False)
    if canvas:
        spec["usermeta"] = {"embedOptions": {"renderer": "canvas"}}
    if height:
        st.vega_lite_chart(spec=spec, width="stretch", height=height)
    else:
        st.vega_lite_chart(spec=spec, width="content", theme=None)


def columns(widths: Sequence[int], key: str) -> Sequence[DeltaGenerator]:
    """Return columns that stack on a tablet, where they would be too narrow for an editor or a chart."""
    return st.container(key=f"stacking-{key}").columns(widths, gap="medium")


def section(label: str, options: Mapping[str, Option], **widget: Any) -> Option:
    """Offer named sections in a row, and return the chosen one, so that only it is built."""
    return options[st.radio(label, list(options), horizontal=True, label_visibility="collapsed", **widget)]


def file_url(file: StoredFile, size: int | None = None) -> str:
    """Return the address of a stored photograph: upright, without metadata, `size` pixels at most."""
    return f"/files/{file.id}" + (f"?size={size}" if size else "")


def data_url(image: bytes) -> str:
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def picture(source: str | bytes, description: str, *, caption: bool = False) -> None:
    """Show a `file_url` or JPEG or PNG bytes. Use it in place of `st.image`, whose route is closed."""
    address = source if isinstance(source, str) else data_url(source)
    words = f"<figcaption>{escape(description)}</figcaption>" if caption else ""
    image = f'<img src="{escape(address)}" alt="{escape(description)}">'
    st.html(f'<figure class="mc-picture">{image}{words}</figure>')


def link(label: str, address: str, *, primary: bool = False, new_tab: bool = False) -> None:
    """Show a button that fetches one of our own routes."""
    if new_tab:
        st.link_button(label, address, type="primary" if primary else "secondary")
    else:
        st.html(
            f'<a class="mc-button" href="{escape(address)}" download>{escape(label)}</a>', width="content"
        )


def download(label: str, file_name: str, make: Callable[[], bytes | str]) -> None:
    """Offer a file in place of `st.download_button`. `make` runs on the click, outside Streamlit."""
    context = get_script_run_ctx()
    # A name used for two things in one tab would give the second for both.
    place = f"{context.session_id if context else ''} {label} {file_name}"
    link(label, f"/downloads/{downloads.offer(actor(), place, file_name, make)}")
