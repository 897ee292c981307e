"""A saved cosmesis case, as stored. Its photographs stay hidden until asked for."""

import streamlit as st

from clinic import cases
from clinic.methods.cosmesis import KIND, findings
from clinic.methods.cosmesis.stored import Work
from clinic.records import CaseRecord
from medcore.cosmesis.visit import VIEWS
from pages.widgets import parts
from pages.widgets.cosmesis import details, editor, follow_up
from pages.widgets.session import actor


def show(case: CaseRecord) -> None:
    work = Work.of_case(case)
    key = f"{case.id}-{case.change.number}"
    picture, words = parts.columns([6, 5], "case")
    with words:
        parts.answer(case.headline, case.priority, findings.reasons(work.result))
        parts.facts(findings.circumstances(work.visit, case.taken_on).items())
        if actor().can_edit:
            revealed = st.toggle("Show photographs", key=f"reveal-{key}")
        else:
            revealed = False
            parts.text("Photographs are closed to read-only accounts.", muted=True)
        views = [view for view in VIEWS if view in case.files]
        view = (
            st.radio("View", views, format_func=VIEWS.__getitem__, horizontal=True) if views[1:] else views[0]
        )
    with picture:
        url = parts.file_url(case.files[view]) if revealed else None
        if measurement := work.result.measurements.get(view):
            editor.show(work.visit.markings[view], measurement, url, f"stored-{key}-{view}")
        elif url:
            parts.picture(url, VIEWS[view])
        else:
            parts.notice("This photograph is hidden, and has no measures to show.")

    def visits() -> None:
        follow_up.show(
            [follow_up.Entry.of(each) for each in cases.visits(actor(), case.patient.identifier, KIND)]
        )

    details.show(work, case.files, visits, revealed=revealed)
