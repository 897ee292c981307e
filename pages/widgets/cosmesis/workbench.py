"""A visit being entered, from its photographs to the save."""

from datetime import date

import streamlit as st

from clinic import cases
from clinic.drafts import Draft
from clinic.methods.cosmesis import KIND, editing, stored
from clinic.methods.cosmesis.stored import Work
from medcore.cosmesis.visit import GRADED_VIEW, SURGERIES, VIEWS, View
from pages.widgets import browser, parts, saving
from pages.widgets.cosmesis import details, editor, follow_up, grading, upload
from pages.widgets.session import actor


def show(draft: Draft) -> None:
    work = Work.of_draft(draft)
    views = [view for view in VIEWS if view in draft.files]
    case = stored.filing(work, draft.files, grading.decision(draft))
    day = saving.day_of(draft, case.taken_on)
    earlier = _other_visits(draft, saving.patient_of(draft, case.patient))
    browser.screen(draft.id)
    picture, panel = parts.columns([7, 5], "workbench")
    with panel:
        view = _choose_view(draft, views)
        marking = work.visit.markings.get(view)
        grading.treatment(draft, work)
        with st.container():  # one element whatever it holds, so that the form under it keeps its focus
            if marking and not marking.confirmed:
                grading.confirmation(draft, view, marking)
            if work.result.measurements:
                grading.scores(draft, work)
                grading.answer(draft, work)
                for other in work.visit.markings.keys() - work.result.measurements.keys() - {view}:
                    parts.text(f"“{VIEWS[other]}” is measured once you open and confirm it.", muted=True)
            if earlier:
                _compare_treatment(draft, work, earlier[-1].work)
        measured = bool(work.result.measurements)
        asking = not measured and marking is not None  # the confirmation above says what to do
        blocker = "" if asking else _blocker(work, case.decision, day)
        saving.panel(draft, case, ask_decision=False, blocker=blocker, ready=measured)
    with picture:
        if marking:
            editor.edit(draft, view, marking)
        else:
            parts.picture(parts.file_url(draft.files[view]), VIEWS[view])
        grading.dates(draft, work)

    now = follow_up.Entry(day, work, draft.files, case.decision)
    if work.result.measurements or earlier:
        details.show(
            work, draft.files, lambda: follow_up.show([*earlier, now]), revealed=True, returning=bool(earlier)
        )


def _other_visits(draft: Draft, patient: str) -> list[follow_up.Entry]:
    own = draft.correcting and draft.correcting.id
    visits = cases.visits(actor(), patient, KIND) if patient else []
    return [follow_up.Entry.of(each) for each in visits if each.id != own]


def _choose_view(draft: Draft, views: list[View]) -> View:
    with st.container(horizontal=True, vertical_alignment="center"):
        view = st.selectbox(
            "View", views, format_func=VIEWS.__getitem__, label_visibility="collapsed", key=f"view-{draft.id}"
        )
        with st.popover("Photographs", key=f"photographs-{draft.id}"):
            upload.box("Add or replace views", draft)
            if views[1:]:
                st.button(f"Remove “{VIEWS[view]}”", on_click=editing.detach, args=(actor(), draft.id, view))
    return view


def _compare_treatment(draft: Draft, work: Work, last: Work) -> None:
    now, then = work.visit.treatment, last.visit.treatment
    if now.side and then.side and now.side != then.side:
        parts.notice(
            f"At the last visit the treated breast was the {then.side}. Check the side and the ID.",
            "caution",
        )
    if then.surgery in ("bilateral", "mastectomy") and now.surgery == "conserving":
        surgery = SURGERIES[then.surgery]
        parts.notice(f"The last visit's surgery was “{surgery}”, after which no grade applies.", "caution")
    blanks = {name: value for name, value in vars(then).items() if value and getattr(now, name) is None}
    if blanks:
        st.button(
            "Fill in the treatment from the last visit",
            on_click=editing.treat,
            args=(actor(), draft.id),
            kwargs=blanks,
        )


def _blocker(work: Work, decision: str, day: date) -> str:
    treatment = work.visit.treatment
    if not work.result.measurements:
        return (
            "Confirm the landmarks first."
            if work.visit.markings
            else f"Add the view “{VIEWS[GRADED_VIEW]}” first."
        )
    if not treatment.side and treatment.surgery != "bilateral":
        return "Choose the treated breast."
    if treatment.surgery != "preoperative" and treatment.surgery_on and treatment.surgery_on > day:
        return "This visit is dated before the surgery. Correct a date, or mark it as the baseline."
    if work.result.suggestion.grade and not decision:
        return "Choose your grade, to confirm or override the suggestion."
    return ""
