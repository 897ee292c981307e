"""A method page's draft: finding it, filling it from an upload, and watching its background job."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from clinic import drafts, filing, jobs, wording
from clinic.drafts import Draft
from clinic.files import MAX_FILE_MB
from clinic.records import Json, NotFoundError, Upload
from medcore.errors import MedCoreError
from pages.widgets import navigation, parts
from pages.widgets.session import actor

_NONE = "new"
_PROGRESS_EVERY_S = 0.5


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
        saved = list(filing.saved_items(actor(), draft_id).values())
        if len(saved) == 1 and "draft" in st.query_params:  # a second click on Save, or a refresh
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


def header(title: str, draft: Draft | None, subtitle: str = "") -> None:
    """Show the page's title, with the ways out of the current draft."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if draft and (case := draft.correcting):
            subtitle = f"Correcting case {case.id} of {case.patient.label}"
        parts.title(title, subtitle)
        if draft:
            kept = "This work stays under Unsaved work."
            st.button("Start another", on_click=_select, args=(draft.kind, None), help=kept)
            with st.popover("Discard"):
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

    def take() -> None:
        value = st.session_state[f"{key}-{turn}"]
        files = (value if many else [value]) if value else []
        try:
            if files:
                receive([Upload(file.name, file.getvalue()) for file in files])
        except MedCoreError as error:
            parts.flash(str(error), "problem")
        finally:
            st.session_state[f"{key}-turn"] = turn + 1
            # Streamlit would keep every upload in memory until the tab closes.
            if context := get_script_run_ctx():
                for file in files:
                    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]

    st.file_uploader(
        label, types, accept_multiple_files=many, key=f"{key}-{turn}", on_change=take, max_upload_size=max_mb
    )


def watch(kind: str, task: str, label: str, draft_id: str | None = None) -> jobs.Job | None:
    """Return the latest such job. While it runs, show its progress, and redraw the page when it ends."""

    @st.fragment(run_every=_PROGRESS_EVERY_S)
    def progress() -> None:
        now = jobs.latest(actor(), kind, task, draft_id)
        if now is None or now.finished:
            st.rerun()
        count = f": {now.done} of {now.total}" if now.total else ""
        st.progress(min(now.done / max(now.total, 1), 1.0), f"{label}{count}. You can leave this page.")

    job = jobs.latest(actor(), kind, task, draft_id)
    if job and not job.finished:
        progress()
    elif job and job.error:
        parts.notice(job.error, "problem")
    return job


def _select(kind: str, draft_id: str | None) -> None:
    st.session_state.setdefault("drafts", {})[kind] = draft_id or _NONE
    if draft_id and st.query_params.get("draft") != draft_id:
        st.query_params["draft"] = draft_id
    elif not draft_id and "draft" in st.query_params:
        del st.query_params["draft"]


def _discard(draft: Draft) -> None:
    drafts.discard(actor(), draft.id)
    _select(draft.kind, None)
