"""Lists of cases: the history, the worklist and the clinic's totals."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from sqlalchemy import Select, extract, func, select

from clinic import audit, revisions
from clinic.access import Actor, Role, acting, reading
from clinic.methods import method
from clinic.records import CaseSummary, Status
from clinic.text import clean, searchable
from db.models import Case
from db.queries import matching_cases

PAGE_SIZE = 20


@dataclass(frozen=True)
class CaseFilter:
    patient: str = ""  # any parts of the identifier or name
    patient_id: int | None = None
    kind: str = ""
    outcome: str = ""
    status: Status | None = None  # None for all but retracted cases
    since: date | None = None
    until: date | None = None

    def select_ids(self) -> Select:
        query = matching_cases(
            words=searchable(clean(self.patient, "The search")).split(),
            patient_id=self.patient_id,
            kind=self.kind,
            outcome=self.outcome,
            since=self.since,
            until=self.until,
        )
        return query.where(Case.status == self.status if self.status else Case.status != Status.RETRACTED)


@dataclass(frozen=True)
class Page:
    cases: list[CaseSummary]
    has_more: bool


@dataclass(frozen=True)
class Agreement:
    agreed: int
    compared: int


@dataclass(frozen=True)
class Totals:
    cases: int
    unsigned: int
    with_clinicians: Agreement
    with_outcomes: Agreement


def search(actor: Actor, wanted: CaseFilter, page: int = 0, size: int = PAGE_SIZE) -> Page:
    """Return one page of cases, newest first."""
    return _page(actor, wanted.select_ids().order_by(Case.taken_on.desc(), Case.id.desc()), page, size)


def worklist(actor: Actor, page: int = 0, size: int = PAGE_SIZE) -> Page:
    """Return one page of unsigned cases: the most pressing first, then the longest waiting."""
    unsigned = CaseFilter(status=Status.DRAFT).select_ids()
    return _page(actor, unsigned.order_by(Case.priority, Case.taken_on, Case.id), page, size)


def unsigned_count(actor: Actor) -> int:
    with reading(actor, Role.VIEWER) as session:
        return session.scalar(select(func.count()).where(Case.status == Status.DRAFT)) or 0


def totals(actor: Actor, since: date | None) -> dict[str, Totals]:
    """Count each kind's cases, and how often a definite suggestion matched a signed or confirmed verdict."""
    groups = (Case.kind, Case.status, Case.outcome, Case.decision, Case.confirmed)
    query = CaseFilter(since=since).select_ids().with_only_columns(*groups, func.count()).group_by(*groups)
    with reading(actor, Role.VIEWER) as session:
        rows = session.execute(query).all()
    tallies: dict[str, Counter[tuple[str, bool | None]]] = {}
    for kind, status, outcome, decision, confirmed, count in rows:
        tally = tallies.setdefault(kind, Counter())
        tally["signed", status != Status.DRAFT] += count
        if decision and status != Status.DRAFT:
            tally["decision", method(kind).agrees(outcome, decision)] += count
        if confirmed:
            tally["confirmed", method(kind).agrees(outcome, confirmed)] += count
    return {
        kind: Totals(
            tally["signed", True] + tally["signed", False],
            tally["signed", False],
            *(
                Agreement(tally[by, True], tally[by, True] + tally[by, False])
                for by in ("decision", "confirmed")
            ),
        )
        for kind, tally in tallies.items()
    }


def monthly_volumes(actor: Actor, since: date | None) -> list[tuple[date, str, int]]:
    """Return (first day of the month, kind, cases) rows."""
    groups = (extract("year", Case.taken_on), extract("month", Case.taken_on), Case.kind)
    query = CaseFilter(since=since).select_ids().with_only_columns(*groups, func.count()).group_by(*groups)
    with reading(actor, Role.VIEWER) as session:
        return [(date(int(year), int(month), 1), kind, n) for year, month, kind, n in session.execute(query)]


def _page(actor: Actor, ordered_ids: Select, page: int, size: int) -> Page:
    # The search runs outside the write lock; the rows are read with their audit entry.
    with reading(actor, Role.VIEWER) as session:
        ids = session.scalars(ordered_ids.limit(size + 1).offset(page * size)).all()
    with acting(actor, Role.VIEWER) as session:
        found = {case.id: case for case in session.scalars(select(Case).where(Case.id.in_(ids[:size])))}
        if found:
            listed = " ".join(map(str, sorted(found)))
            audit.record(session, actor.id, audit.Action.VIEW, f"list of cases {listed}")
        return Page([revisions.summary(found[each]) for each in ids if each in found], len(ids) > size)
