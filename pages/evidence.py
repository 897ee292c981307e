"""What was measured for each method, and its limits."""

from clinic.methods import all_methods
from pages.widgets import navigation, parts

parts.title("Evidence", "Measured on public data by the project's benchmarks")
kind = parts.section("Method", {each.title: each.kind for each in all_methods()})
navigation.show_part(kind, "evidence")
