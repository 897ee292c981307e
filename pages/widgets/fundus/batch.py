"""A day's screening: progress, the worklist, one of its cases, and saving."""

from collections import Counter

import streamlit as st

from clinic import drafts, jobs
from clinic.drafts import Draft
from clinic.methods.fundus import KIND, SCREEN, entries, worklist
from clinic.methods.fundus.worklist import Proposal
from pages.widgets import case_list, navigation, parts, workspace
from pages.widgets.fundus import batch_table, editor
from pages.widgets.session import actor

_PAGE = 25  # cases
_OPEN = "open"  # the key in the draft's state that holds the slots being looked at


def show(draft: Draft) -> None:
    if any(entry.waiting for entry in entries.of_draft(draft).values()):
        _progress(draft)
    elif draft.state.get(_OPEN):
        _one_case(draft)
    else:
        _worklist(draft)


def _progress(draft: Draft) -> None:
    job = workspace.watch(KIND, SCREEN, "Analysing", draft.id)
    if job and job.status is jobs.JobStatus.DONE:  # it ended while this page was being drawn
        st.rerun()
    if job is None or (job.finished and st.button("Try again")):
        jobs.start(actor(), KIND, SCREEN, draft_id=draft.id)
        st.rerun()


def _one_case(draft: Draft) -> None:
    st.button("Back to the batch", type="primary", on_click=_open, args=(draft, []))
    every = entries.of_draft(draft)
    editor.show(draft, [worklist.as_shown(every[slot]) for slot in draft.state[_OPEN]], in_batch=True)


def _worklist(draft: Draft) -> None:
    proposals = worklist.proposals(actor(), draft)
    _summary(proposals)
    with st.container(horizontal=True, vertical_alignment="center"):
        _actions(draft, proposals)
    key = f"fundus-batch-{draft.id}"
    number = min(case_list.page_number(key, None), (len(proposals) - 1) // _PAGE)
    shown = proposals[number * _PAGE :][:_PAGE]
    opened = batch_table.show(draft.id, shown, draft.state.get("refusals", {}))
    case_list.pager(key, None, number, (number + 1) * _PAGE < len(proposals))
    if opened and "case" in opened:
        navigation.go("case", id=opened["case"])
    elif opened:
        _open(draft, [slot for slot in opened["slots"].split() if slot in draft.files][:2])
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
    label = f"Confirm patients and eyes, and save {ready} case{'s' * (ready != 1)}"
    if any(one.screening and one.case_id is None and not one.left_out for one in proposals):
        if parts.action(label, f"save-batch-{draft.id}", type="primary", disabled=not ready):
            refusals = worklist.save(actor(), draft.id, proposals)
            drafts.update(actor(), draft.id, {"refusals": refusals})
            parts.flash(f"Cases saved: {ready - len(refusals)}. They wait in the Worklist to be signed.")
            if refusals:
                parts.flash(f"Cases refused: {len(refusals)}. Each one's row says why.", "problem")
            st.rerun()
    elif st.button("Finish, and go to the Worklist", type="primary"):
        drafts.discard(actor(), draft.id)
        navigation.go("worklist")
    owner = actor()
    parts.download("Results (CSV)", "fundus-batch.csv", lambda: worklist.to_csv(owner, draft.id))


def _open(draft: Draft, slots: list[str]) -> None:
    drafts.update(actor(), draft.id, {_OPEN: slots})
