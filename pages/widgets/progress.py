"""Watching a background job."""

import streamlit as st

from clinic import jobs
from pages.widgets import parts
from pages.widgets.session import actor

_PROGRESS_EVERY_S = 0.5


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
