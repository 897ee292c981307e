"""Assembles the application."""

import streamlit as st
from starlette.middleware import Middleware

from medcore.errors import MedCoreError
from pages.widgets import navigation
from web.batch_limit import BatchLimit
from web.guard import Guard
from web.lifespan import lifespan
from web.responses import refusal
from web.routes import ROUTES
from web.session_watch import SessionWatch
from web.turns import Turns


def main() -> None:
    navigation.run()


# `streamlit run` finds this assignment by parsing the file. Without it, `pages/` would be served unguarded.
app = st.App(
    main,
    routes=ROUTES,
    middleware=[Middleware(Guard), Middleware(SessionWatch), Middleware(BatchLimit), Middleware(Turns)],
    lifespan=lifespan,
    on_script_error=navigation.show_error,
    exception_handlers={MedCoreError: refusal},
)
