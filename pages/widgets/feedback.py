"""Telling the person what came of an action."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from clinic.access import SignedOutError
from medcore.errors import MedCoreError
from pages.widgets import parts


@contextmanager
def refusals(tell: Callable[[str, parts.Tone], None] = parts.notice) -> Iterator[None]:
    """Show a refusal's sentence here, and go on with the rest of the page."""
    try:
        yield
    except SignedOutError:
        raise
    except MedCoreError as error:
        tell(str(error), "problem")


def attempt(act: Callable[..., object], *arguments: object, **fields: object) -> None:
    """Act in a callback, where a refusal can only be shown on the page that follows."""
    with refusals(flash):
        act(*arguments, **fields)


def flash(words: str, tone: parts.Tone = "good") -> None:
    """Show a notice at the top of the window when the page is next drawn. Callbacks use this too."""
    st.session_state.setdefault("flashes", []).append((words, tone))


def show_flashes() -> None:
    with st.container(key="flashes", gap="xsmall"):
        for words, tone in st.session_state.pop("flashes", []):
            parts.notice(words, tone)
