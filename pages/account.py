"""The signed-in person's password and API tokens."""

import streamlit as st

from clinic import logins, wording
from pages.widgets import feedback, fields, parts
from pages.widgets.session import actor

parts.title("Your account", f"{actor().name} · {actor().role.label}")
st.html('<a class="mc-button" href="/password">Change password</a>')

st.header("API tokens")
parts.text("A token lets another system act as you through the HTTP API. It cannot sign.", muted=True)
with (
    st.form("token", clear_on_submit=True, border=False),
    st.container(horizontal=True, vertical_alignment="bottom"),
):
    label = fields.line("System that will use it")
    wanted = st.form_submit_button("Create token")
if wanted:
    with feedback.refusals():
        st.code(logins.create_api_token(actor(), label), language=None)
        parts.notice("Copy this token now. It will not be shown again.", "caution")
for token in logins.api_tokens(actor()):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Revoke", key=token.id, on_click=logins.revoke_api_token, args=(actor(), token.id))
        parts.text(f"{token.label} · expires {wording.day(token.expires_at)}")
