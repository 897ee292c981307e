"""Page parts that keep users' text as text. Streamlit's own would read it as Markdown."""

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import TYPE_CHECKING, Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from clinic import downloads, wording
from clinic.access import SignedOutError
from clinic.method import Measure
from clinic.records import Priority, StoredFile
from medcore.errors import MedCoreError
from pages.widgets.session import actor

if TYPE_CHECKING:
    import altair as alt

PRESSED = "pressed"
Tone = Literal["info", "good", "caution", "problem"]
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
        f"<h2>{symbol(priority)} {escape(headline)}</h2>{f'<ul>{lines}</ul>' if lines else ''}</section>"
    )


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
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in header)
    body = "".join(f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in row)}</tr>" for row in rows)
    st.html(f'<table class="mc-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>')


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


def action(label: str, key: str, *, in_form: bool = False, **options: Any) -> bool:
    """Show a button for saving. A plain one forgets its click if the page reruns itself first."""
    button = st.form_submit_button if in_form else st.button
    button(label, key=key, on_click=lambda: st.session_state.update({PRESSED: key}), **options)
    return st.session_state.get(PRESSED) == key and bool(st.session_state.pop(PRESSED))


@contextmanager
def refusals() -> Iterator[None]:
    """Show a refusal's sentence here, and go on with the rest of the page."""
    try:
        yield
    except SignedOutError:
        raise
    except MedCoreError as error:
        notice(str(error), "problem")


def flash(words: str, tone: Tone = "good") -> None:
    """Show a notice at the top of the next page drawn. Callbacks use this too."""
    st.session_state.setdefault("flashes", []).append((words, tone))


def show_flashes() -> None:
    with st.container(key="flashes"):
        for words, tone in st.session_state.pop("flashes", []):
            notice(words, tone)
