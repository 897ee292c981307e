"""Taking in a photograph: consent and crop come first, and until then it is only in this tab's memory."""

import secrets
from dataclasses import dataclass, replace

import streamlit as st

from clinic.drafts import Draft
from clinic.methods.cosmesis import KIND, editing, photographs
from clinic.records import Upload
from medcore.cosmesis.visit import VIEWS
from medcore.intake.image import SUFFIXES, Photo, display_jpeg
from pages.widgets import browser, components, feedback, parts, workspace
from pages.widgets.session import actor

PREVIEW_SIDE_PX = 900
_WAITING = "cosmesis-waiting"
_crop_box = components.load(
    "cosmesis_crop",
    "touch.js",
    "cosmesis/editor.css",
    "cosmesis/drawing.js",
    "cosmesis/crop.js",
    html='<div class="crop">\n<svg role="group" aria-label="The photograph and its crop"></svg></div>',
)


@dataclass(frozen=True)
class _Waiting:
    key: str
    draft_id: str | None
    upload: Upload
    photo: Photo
    preview: str


def box(label: str, draft: Draft | None) -> None:
    def receive(files: list[Upload]) -> None:
        queue = []
        for upload in files[: len(VIEWS)]:
            photo = photographs.decode(upload)
            preview = parts.data_url(display_jpeg(photo.pixels, PREVIEW_SIDE_PX))
            queue.append(_Waiting(secrets.token_hex(4), draft.id if draft else None, upload, photo, preview))
        if len(files) > len(VIEWS):
            feedback.flash(
                f"A visit has {len(VIEWS)} views, so only the first {len(VIEWS)} files were taken.", "caution"
            )
        st.session_state[_WAITING] = queue

    workspace.uploader(label, "cosmesis-upload", receive, types=SUFFIXES, many=True)


def waiting(draft: Draft | None) -> bool:
    """Return whether a photograph for this draft awaits its crop. One meant for other work is dropped."""
    queue = st.session_state.get(_WAITING, [])
    queue[:] = [each for each in queue if each.draft_id == (draft and draft.id)]
    return bool(queue)


def crop_step(draft: Draft | None) -> None:
    queue: list[_Waiting] = st.session_state[_WAITING]
    first = queue[0]
    browser.screen(first.key)
    picture, form = parts.columns([7, 5], "crop")
    with picture:
        data = {"url": first.preview, "size": first.photo.size, "box": photographs.WHOLE}
        crop = _crop_box(data=data, key=f"crop-{first.key}", on_box_change=lambda: None).get("box")
    with form:
        st.subheader("Crop out the face")
        parts.text(
            "Drag the top edge down to the chin, and keep the neck and shoulders. "
            "Nothing is stored yet, and what you crop off never will be."
        )
        parts.text(first.upload.name + (f", then {len(queue) - 1} more" if queue[1:] else ""), muted=True)
        taken = draft.files if draft else {}
        free = next((n for n, view in enumerate(VIEWS) if view not in taken), None)
        view = st.radio(
            "View",
            list(VIEWS),
            free,
            lambda view: VIEWS[view] + (" (replaces the one there)" if view in taken else ""),
            key=f"view-{first.key}",
        )
        consent = st.checkbox(
            "The patient consents to this photograph being stored in the record",
            value=bool(draft and draft.files),
            key=f"consent-{first.key}",
        )
        with st.container(horizontal=True):
            keep = st.button(
                "Keep photograph", key=f"keep-{first.key}", type="primary", disabled=not (consent and view)
            )
            st.button("Cancel", on_click=queue.clear)
        if keep and view:
            with feedback.refusals():
                prepared = photographs.prepare(
                    first.upload, first.photo, view, crop or photographs.WHOLE, consent=consent
                )
                draft_id = draft.id if draft else workspace.begin(KIND)
                editing.attach(actor(), draft_id, prepared)
                queue[:] = [replace(each, draft_id=draft_id) for each in queue[1:]]
                st.rerun()


def example() -> None:
    editing.attach_example(actor(), workspace.begin(KIND))
