"""Cases that await a signature."""

from clinic import history
from pages.widgets import case_list, parts
from pages.widgets.session import actor

parts.title("Worklist", f"{history.unsigned_count(actor()):,} awaiting signature, the most pressing first")
case_list.paged(
    lambda number: history.worklist(actor(), number),
    "worklist",
    view=None,
    empty="Nothing is waiting. Cases saved without a signature appear here.",
    with_priority=True,
)
