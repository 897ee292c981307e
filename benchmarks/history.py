"""The history of a large clinic: `python -m benchmarks.history [CASES]`."""

import random
import statistics
import sys
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from sqlalchemy import insert

from benchmarks import examples, harness
from benchmarks.interfaces.meter import seconds
from benchmarks.scratch_clinic import PASSWORD, new_cookie, print_table, scratch_clinic
from clinic import filing, history, logins
from clinic.access import Actor
from clinic.environment import database
from clinic.history import CaseFilter
from clinic.methods import KINDS, method
from clinic.records import Filing, PatientDetails, Status
from db.models import AuditEvent, Case, Patient, now

REPEATS = 7
SEARCHES = {
    "First page": (CaseFilter(), 0),
    "Page 2,000": (CaseFilter(), 1999),
    "One patient": (CaseFilter("H012345"), 0),
    "A fragment that half the patients match": (CaseFilter("1"), 0),
    "A name that nobody has": (CaseFilter("nobody here"), 0),
    "Kind, outcome and a year": (
        CaseFilter(kind="fundus", outcome="yes", since=date(2022, 1, 1), until=date(2022, 12, 31)),
        0,
    ),
    "Filters that match nothing": (CaseFilter("test", kind="fna", outcome="yes", status=Status.SIGNED), 0),
}


def fill(actor: Actor, count: int) -> None:
    """Add the rows that lists read. Revisions and uploads, in tables of their own, are left out."""
    chance, people = random.Random(0), count // 2
    filing.submit(actor, "fna", [examples.upload("fna")], {}, Filing(patient=PatientDetails("P-001")))
    patients = [
        {
            "identifier": f"H{n:06}",
            "folded_identifier": f"h{n:06}",
            "name": f"Test {n}",
            "search_text": f"h{n:06} test {n}",
        }
        for n in range(people)
    ]
    cases = [
        {
            "uuid": f"{n:036}",
            "kind": (kind := chance.choice(KINDS)),
            "patient_id": chance.randint(1, people),
            "author_id": actor.id,
            "revision": 1,
            "origin": f"{n:032}",
            "item": "",
            "side": "",
            "taken_on": date(2020, 1, 1) + timedelta(chance.randrange(2000)),
            "status": chance.choices(list(Status), (5, 90, 4, 1))[0],
            "outcome": chance.choice(list(method(kind).outcomes)),
            "headline": "A headline of the usual length, with a measure of 0.42",
            "priority": chance.randrange(4),
            "decision": "",
            "confirmed": "",
        }
        for n in range(count)
    ]
    with database().writing() as session:
        session.execute(insert(Patient), patients)
        session.execute(insert(Case), cases)
        earlier = {"user_id": actor.id, "action": "view", "detail": "", "at": now() - timedelta(1)}
        session.execute(insert(AuditEvent), [earlier] * count)


def median_ms(action: Callable[[], object]) -> str:
    return f"{statistics.median(seconds(action) for _ in range(REPEATS)) * 1000:.0f}"


def main(count: int = 100_000) -> None:
    with scratch_clinic() as folder:
        actor = logins.identify(new_cookie("admin"))
        fill(actor, count)
        rows: list[tuple[str, ...]] = [
            (name, "database", median_ms(partial(history.search, actor, *search)))
            for name, search in SEARCHES.items()
        ]
        rows.append(("Worklist", "database", median_ms(partial(history.worklist, actor))))
        with harness.Server(folder) as server, harness.chromium() as browser:
            page = browser.new_page(viewport=harness.DESKTOP)  # type: ignore[arg-type]
            harness.sign_in(page, server.url, "admin", PASSWORD)
            harness.open_page(page, "History")

            def search(words: str) -> None:
                page.get_by_role("textbox", name="Patient").fill(words)
                page.keyboard.press("Enter")

            actions: dict[str, Callable[[int], object]] = {
                "Next page": lambda _: page.get_by_role("button", name="Next").click(),
                "Search": lambda n: search(f"H01{n}"),
            }
            for name, action in actions.items():
                times = [harness.seconds_to_draw(page, partial(action, n)) for n in range(REPEATS)]
                rows.append((name, "browser", f"{statistics.median(times) * 1000:.0f}"))
    print_table((f"With {count:,} cases", "Where", "Median, ms"), rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
