"""Taking photographs in: the page's empty state, and the other eye of a case."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from clinic import drafts, jobs
from clinic.drafts import Draft
from clinic.methods.fundus import KIND, SCREEN, entries
from clinic.records import Json, Upload
from medcore.fundus.result import Method
from medcore.intake.image import MAX_PIXELS
from pages.widgets import feedback, parts, workspace
from pages.widgets.session import actor

METHODS = {Method.NETWORK: "Network (recommended)", Method.SUPERPIXEL: "Superpixels (the published method)"}
BATCH = "batch"  # the key in a draft's state that marks a batch


def show() -> None:
    parts.text(
        "Bring a colour fundus photograph of one eye or both, or a whole day's photographs at once. "
        "Whole photographs and crops round the disc both work."
    )
    workspace.uploader("Fundus photographs", "fundus-upload", _begin, many=True)
    parts.text(
        f"JPEG, PNG, TIFF, BMP, WebP or DICOM; up to {drafts.MAX_FILES} files of {MAX_PIXELS // 10**6} "
        "megapixels. In a batch, names such as P-001_OD.jpg or DICOM tags fill in the patient.",
        muted=True,
    )
    st.button("Try the example", on_click=lambda: _begin([entries.example()]))
    with st.expander("Use another method", type="compact"):
        choose_method(Method.NETWORK, key="fundus-method")


def choose_method(current: Method, **options: Any) -> None:
    st.radio(
        "Outline the disc and cup with",
        METHODS,
        list(METHODS).index(current),
        METHODS.__getitem__,
        horizontal=True,
        **options,
    )


def other_eye(draft: Draft) -> None:
    def add(uploads: list[Upload]) -> None:
        readable, details = _readable(entries.slots_for(uploads, draft), entries.method_of(draft))
        drafts.update(actor(), draft.id, put=readable, details=details)

    label = "Add the other eye" if draft.files else "Add a photograph"
    workspace.uploader(label, "fundus-other-eye", add)


def _begin(uploads: Sequence[Upload]) -> None:
    method = Method(st.session_state.get("fundus-method", Method.NETWORK))
    slots = entries.slots_for(uploads)
    if len(slots) > 2:
        draft_id = workspace.begin(KIND, slots, {"method": method.value, BATCH: True})
        jobs.start(actor(), KIND, SCREEN, draft_id=draft_id)
        return
    readable, details = _readable(slots, method)
    if readable:
        named = entries.patients_named(
            entries.Entry(slot, readable[slot], details[slot]) for slot in readable
        )
        draft_id = workspace.begin(KIND, readable, {"method": method.value, BATCH: len(named) > 1})
        drafts.update(actor(), draft_id, details=details)


def _readable(slots: dict[str, Upload], method: Method) -> tuple[dict[str, Upload], dict[str, Json]]:
    """Analyse uploads, and say why any is not a photograph."""
    details = {slot: entries.analysed(upload, method) for slot, upload in slots.items()}
    for slot, upload in slots.items():
        if reason := details[slot].get("unreadable"):
            feedback.flash(f"{upload.name}: {reason}", "problem")
            del details[slot]
    return {slot: slots[slot] for slot in details}, details
