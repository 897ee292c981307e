"""The accounts and clinic sections of the administration page."""

import streamlit as st

from clinic import accounts, settings
from clinic.access import IDLE_MINUTES, SESSION_HOURS, ClinicSettings, Role
from clinic.text import MAX_LINE_CHARACTERS, clean
from pages.widgets import feedback, fields, parts
from pages.widgets.session import actor


def accounts_section() -> None:
    everyone = accounts.list_all(actor())
    parts.table(
        ("Name", "Role", "Status"),
        [(a.name, a.role.label, "Active" if a.active else "Disabled") for a in everyone],
    )
    adding, changing = st.columns(2, border=True)
    with adding:
        _add_account()
    with changing:
        st.header("Change an account")
        by_name = {account.name: account for account in everyone}
        if name := st.selectbox("Account", by_name, index=None):
            _change_account(by_name[name])


def clinic_section() -> None:
    current = settings.load(ClinicSettings)
    with st.form("clinic", width=480), feedback.refusals():
        name = st.text_input("Clinic name, for reports", current.name, MAX_LINE_CHARACTERS)
        idle = st.number_input("Sign out after this many idle minutes", *IDLE_MINUTES, current.idle_minutes)
        hours = st.number_input(
            "Sign out after this many hours in any case", *SESSION_HOURS, current.session_hours
        )
        if st.form_submit_button("Save settings", type="primary"):
            chosen = ClinicSettings(name=clean(name, "The name"), idle_minutes=idle, session_hours=hours)
            settings.store(actor(), chosen)
            _done("Settings saved.")


def _add_account() -> None:
    st.header("Add an account")
    with st.form("add", border=False, clear_on_submit=True), feedback.refusals():
        name = fields.line("Name, as it should appear on signed reports")
        role = _role("Role", Role.CLINICIAN)
        password = fields.password("First password, which they must change")
        if st.form_submit_button("Add account", type="primary"):
            accounts.add(actor(), name, role, password)
            _done(f"Added {name}.")


def _change_account(account: accounts.Account) -> None:
    with st.form(f"change-{account.id}", border=False, clear_on_submit=True), feedback.refusals():
        role = _role("New role", account.role)
        password = fields.password("Reset the password to (optional)")
        with st.container(horizontal=True):
            saving = st.form_submit_button("Save changes")
            switching = st.form_submit_button("Disable account" if account.active else "Enable account")
        if saving:
            if role is not account.role:
                accounts.set_role(actor(), account.name, role)
            if password:
                accounts.reset_password(actor(), account.name, password)
            _done(f"Saved {account.name}.")
        if switching:
            accounts.set_active(actor(), account.name, not account.active)
            _done(f"{'Disabled' if account.active else 'Enabled'} {account.name}.")


def _role(label: str, current: Role) -> Role:
    roles = {role.label: role for role in Role}
    return roles[st.radio(label, list(roles), list(Role).index(current), horizontal=True)]


def _done(words: str) -> None:
    feedback.flash(words)
    st.rerun()
