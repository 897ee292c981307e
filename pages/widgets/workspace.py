"""A method page's draft: finding it, filling it from an upload, and leaving it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from clinic import drafts, filing, wording
from clinic.drafts import Draft
from clinic.files import MAX_FILE_MB
from clinic.records import Json, NotFoundError, Upload
from pages.widgets import browser, feedback, fields, navigation, parts
from pages.widgets.session import actor

_NONE = "new"


def current(kind: str) -> Draft | None:
    """Return the draft that this tab is working on, or None for the page's empty state.

    The address names it, so a refresh returns to it. Arriving from the menu resumes the tab's last one.
    """
    remembered = st.session_state.setdefault("drafts", {})
    draft_id = st.query_params.get("draft") or remembered.get(kind, _NONE)
    try:
        draft = drafts.get(actor(), draft_id) if draft_id != _NONE and draft_id.isalnum() else None
    except NotFoundError:
        draft = None
        if "draft" in st.query_params:  # a second click on Save, or a refresh
            saved = list(filing.saved_items(actor(), draft_id).values())
            if len(saved) == 1:
                navigation.go("case", id=saved[0])
    if draft and draft.kind != kind:
        draft = None
    _select(kind, draft.id if draft else None)
    return draft


def begin(kind: str, uploads: Mapping[str, Upload] | None = None, state: Json | None = None) -> str:
    """Store new work as this tab's draft."""
    draft_id = drafts.start(actor(), kind, uploads, state)
    _select(kind, draft_id)
    return draft_id


def kept(draft: Draft, name: str) -> dict[str, Any]:
    """Return a widget's options that keep its text under `name` in the draft's state."""
    return fields.stored(
        f"{name}-{draft.id}", lambda value: drafts.update(actor(), draft.id, {name: str(value)})
    )


def header(title: str, draft: Draft | None) -> None:
    """Show the page's title, with the ways out of the current draft."""
    with st.container(horizontal=True, vertical_alignment="center"):
        case = draft.correcting if draft else None
        parts.title(title, f"Correcting case {case.id} of {case.patient.label}" if case else "")
        if draft:
            stays = "This work stays under Unsaved work."
            st.button("Start another", on_click=_select, args=(draft.kind, None), help=stays)
            with st.popover("Discard"):
                parts.text("This removes all that you uploaded or changed here. Saved cases stay.")
                st.button("Discard this unsaved work", type="primary", on_click=_discard, args=(draft,))


def unsaved(kind: str) -> None:
    """List the person's other drafts, for a page's empty state."""
    waiting = drafts.unsaved(actor(), kind)
    if waiting:
        st.subheader("Unsaved work")
    for draft in waiting:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Continue", key=f"continue-{draft.id}", on_click=_select, args=(kind, draft.id))
            parts.text(describe(draft))


def describe(draft: drafts.DraftSummary) -> str:
    others = f" and {draft.file_count - 1} more" if draft.file_count > 1 else ""
    what = (
        f"Correction of case {draft.case_id}"
        if draft.case_id
        else f"{draft.first_file or 'Typed in'}{others}"
    )
    return f"{what} · {wording.moment(draft.updated_at)}"


def uploader(
    label: str,
    key: str,
    receive: Callable[[list[Upload]], object],
    *,
    types: Sequence[str] | None = None,
    many: bool = False,
    max_mb: int = MAX_FILE_MB,
) -> None:
    """Hand new files to `receive` exactly once, before the page redraws, then empty the box.

    `receive` stores them with `begin` or `drafts.update`. A refusal that it raises is shown at the top.
    """
    turn = st.session_state.setdefault(f"{key}-turn", 0)
    box = f"{key}-{turn}"

    def take() -> None:
        for refusal in browser.refusals(box):
            feedback.flash(refusal, "problem")
        value = st.session_state[box]
        files = (value if many else [value]) if value else []
        try:
            if files:
                feedback.attempt(receive, [Upload(file.name, file.getvalue()) for file in files])
        finally:
            st.session_state[f"{key}-turn"] = turn + 1
            # Streamlit would keep every upload in memory until the tab closes.
            if context := get_script_run_ctx():
                for file in files:
                    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]

    st.file_uploader(
        label, types, accept_multiple_files=many, key=box, on_change=take, max_upload_size=max_mb
    )
    browser.watch_refusals(box)
    for refusal in browser.refusals(box):
        parts.notice(refusal, "problem")


def _select(kind: str, draft_id: str | None) -> None:
    st.session_state.setdefault("drafts", {})[kind] = draft_id or _NONE
    if draft_id and st.query_params.get("draft") != draft_id:
        st.query_params["draft"] = draft_id
    elif not draft_id and "draft" in st.query_params:
        del st.query_params["draft"]


def _discard(draft: Draft) -> None:
    drafts.discard(actor(), draft.id)
    _select(draft.kind, None)
