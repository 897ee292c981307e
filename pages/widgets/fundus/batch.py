"""A day's screening: progress, the worklist, one of its cases, and saving."""

from collections import Counter
from itertools import dropwhile

import streamlit as st

from clinic import drafts, jobs
from clinic.drafts import Draft
from clinic.methods.fundus import KIND, SCREEN, entries, worklist
from clinic.methods.fundus.worklist import Proposal
from pages.widgets import (
    batches,
    browser,
    feedback,
    navigation,
    paging,
    parts,
    progress,
)
from pages.widgets.fundus import batch_table, editor
from pages.widgets.session import actor

_PAGE = 25  # cases
_QUEUE = "queue"  # the key in the draft's state for the slots of the open case, then of each one after it


def show(draft: Draft) -> None:
    if any(entry.waiting for entry in entries.of_draft(draft).values()):
        _progress(draft)
    elif draft.state.get(_QUEUE):
        _one_case(draft)
    else:
        _worklist(draft)


def _progress(draft: Draft) -> None:
    job = progress.watch(KIND, SCREEN, "Analysing", draft.id)
    if job and job.status is jobs.JobStatus.DONE:  # it ended while this page was being drawn
        st.rerun()
    if job is None or (job.finished and st.button("Try again")):
        jobs.start(actor(), KIND, SCREEN, draft_id=draft.id)
        st.rerun()


def _one_case(draft: Draft) -> None:
    slots, *following = draft.state[_QUEUE]
    every = entries.of_draft(draft)
    chosen = [worklist.as_shown(every[slot]) for slot in slots]
    browser.screen(f"{draft.id} {slots}")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Back to the batch", on_click=_open, args=(draft, []))
        st.button("Next case", disabled=not following, on_click=_open, args=(draft, following))
        parts.text(
            f"Patient {chosen[0].patient.label}" if chosen[0].patient.identifier else "No patient ID yet"
        )
    editor.show(draft, chosen, in_batch=True)


def _worklist(draft: Draft) -> None:
    proposals = worklist.proposals(actor(), draft)
    key = f"fundus-batch-{draft.id}"
    number = min(paging.number(key, None), (len(proposals) - 1) // _PAGE)
    browser.screen(f"{draft.id} page {number}")
    _summary(proposals)
    with st.container(horizontal=True, vertical_alignment="center"):
        _actions(draft, proposals)
    shown = proposals[number * _PAGE :][:_PAGE]
    opened = batch_table.show(draft.id, shown, draft.state.get("refusals", {}))
    paging.buttons(key, None, number, (number + 1) * _PAGE < len(proposals))
    if opened and "case" in opened:
        navigation.go("case", id=opened["case"])
    elif opened:
        # The order is fixed now: a correction can move a case down the list, and none must be passed over.
        unsaved = [[e.slot for e in one.entries] for one in proposals if one.screening and not one.case_id]
        _open(draft, list(dropwhile(lambda slots: opened["slot"] not in slots, unsaved)))
        st.rerun()


def _summary(proposals: list[Proposal]) -> None:
    ranked = sorted(proposals, key=lambda one: one.priority)
    counts = Counter(
        one.screening.referral.outcome.label if one.screening else "Unreadable" for one in ranked
    )
    unsaved = [one for one in proposals if one.screening and one.case_id is None]
    tally = {
        "Files": sum(len(one.entries) for one in proposals),
        "Cases saved": sum(one.case_id is not None for one in proposals),
        "Not ready to save": sum(not one.ready for one in unsaved),
        "With an eye to check": sum(one.questioned for one in unsaved),
    }
    parts.answer(
        " · ".join(f"{label}: {count}" for label, count in counts.items()),
        ranked[0].priority,
        [" ".join(f"{label}: {count}." for label, count in tally.items() if count)],
    )


def _actions(draft: Draft, proposals: list[Proposal]) -> None:
    ready = sum(one.ready for one in proposals)
    label = f"Confirm patients and eyes, and save {batches.count(ready)}"
    if st.button(label, key=f"save-batch-{draft.id}", type="primary", disabled=not ready):
        refusals = worklist.save(actor(), draft.id, proposals)
        drafts.update(actor(), draft.id, {"refusals": refusals})
        if refusals:
            feedback.flash(
                f"{batches.count(len(refusals))} could not be saved. Each one's row says why.", "problem"
            )
        everything = not refusals and all(one.ready or one.case_id for one in proposals)
        batches.saved(draft, ready - len(refusals), everything=everything)
    if not any(one.screening and one.case_id is None and not one.left_out for one in proposals):
        batches.offer_to_finish(draft)
    owner = actor()
    parts.download("Results (CSV)", "fundus-batch.csv", lambda: worklist.to_csv(owner, draft.id))


def _open(draft: Draft, queue: list[list[str]]) -> None:
    drafts.update(actor(), draft.id, {_QUEUE: queue})
