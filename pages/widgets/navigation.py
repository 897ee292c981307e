"""The frame round every page: the menu, who is signed in, and the footer."""

import importlib
from html import escape
from pathlib import Path
from typing import NoReturn

import streamlit as st

from clinic.access import Actor, Role
from clinic.methods import all_methods
from clinic.records import DISCLAIMER
from medcore.errors import MedCoreError
from pages.widgets import browser, feedback, parts, session

_HERE = Path(__file__).parent
_STYLE = f"<style>{(_HERE / 'style.css').read_text('utf-8')}</style>"
_ICON = (_HERE.parents[1] / "web/assets/icon.svg").read_text("utf-8")
_MENU_WIDTH_PX = 215


def run() -> None:
    st.set_page_config(page_icon=_ICON, layout="wide", initial_sidebar_state=_MENU_WIDTH_PX)
    session.refresh()
    session.forget_past_widgets()
    actor = session.actor()
    page = st.navigation(_menu(actor), expanded=True)
    st.html(_STYLE)
    st.sidebar.html(
        f'<p class="mc-who"><b>{escape(actor.name)}</b> · {actor.role.label}</p>'
        '<button class="mc-button mc-sign-out">Sign out</button>'  # handled by web/assets/session.js
    )
    feedback.show_flashes()
    with st.container(key=f"page-{page.url_path}"), feedback.refusals():
        page.run()
    st.html(f'<p class="mc-footer">{DISCLAIMER}</p>')
    browser.preload()


def show_error(error: Exception) -> bool:
    """Say what went wrong in one sentence, never as a traceback."""
    unexpected = "Something went wrong. Your saved work is safe: reload the page, or tell your administrator."
    parts.notice(str(error) if isinstance(error, MedCoreError) else unexpected, "problem")
    return True


def go(page: str, **query: object) -> NoReturn:
    """Switch to `pages/<page>.py`."""
    st.switch_page(f"pages/{page}.py", query_params={name: str(value) for name, value in query.items()})


def show_part(kind: str, part: str, *arguments: object) -> None:
    """Call `show` in `pages/widgets/<kind>/<part>.py`."""
    importlib.import_module(f"pages.widgets.{kind}.{part}").show(*arguments)


def _menu(actor: Actor) -> dict[str, list[st.Page]]:
    def page(name: str, title: str, icon: str, hidden: bool = False) -> st.Page:
        visibility = "hidden" if hidden else "visible"
        return st.Page(f"pages/{name}.py", title=title, icon=icon, visibility=visibility)  # type: ignore[arg-type]

    menu = {
        "": [page("home", "Home", ":material/home:")],
        "New case": [page(m.kind, m.title, m.icon) for m in all_methods() if actor.can_edit],
        "Records": [
            page("worklist", "Worklist", ":material/checklist:"),
            page("history", "History", ":material/search:"),
            page("case", "Case", ":material/description:", hidden=True),
            page("patient", "Patient", ":material/person:", hidden=True),
        ],
        "Clinic": [
            page("overview", "Overview", ":material/bar_chart:"),
            page("evidence", "Evidence", ":material/science:"),
            page("account", "Your account", ":material/key:"),
        ],
    }
    if actor.role is Role.ADMIN:
        menu["Clinic"] += [
            page("administration", "Administration", ":material/settings:"),
            page("audit", "Audit log", ":material/receipt_long:"),
        ]
    return {section: pages for section, pages in menu.items() if pages}
