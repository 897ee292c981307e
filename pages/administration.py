"""Accounts, clinic settings, and each method's own settings."""

import streamlit as st

from clinic.methods import all_methods
from pages.widgets import administration, navigation, parts

parts.title("Administration")
sections = {"Accounts": administration.accounts_section, "Clinic": administration.clinic_section}
kinds = {each.title: each.kind for each in all_methods()}
section = st.radio(
    "Section",
    [*sections, *kinds],
    horizontal=True,
    label_visibility="collapsed",
    key="section",
    bind="query-params",
)
if section in sections:
    sections[section]()
else:
    navigation.method_widgets(kinds[section], "admin").show()
