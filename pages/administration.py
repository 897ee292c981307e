"""Accounts, clinic settings, and each method's own settings."""

from collections.abc import Callable
from functools import partial

from clinic.methods import all_methods
from pages.widgets import administration, navigation, parts

parts.title("Administration")
sections: dict[str, Callable[[], None]] = {
    "Accounts": administration.accounts_section,
    "Clinic": administration.clinic_section,
    **{each.title: partial(navigation.show_part, each.kind, "admin") for each in all_methods()},
}
parts.section("Section", sections, key="section", bind="query-params")()
