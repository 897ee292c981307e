"""From a micrograph to a table row: outline ten nuclei or more."""

import io
from functools import partial

import numpy as np
import streamlit as st
from PIL import Image

from clinic import drafts, files
from clinic.drafts import Draft
from clinic.methods.fna.scoring import KIND, MICROGRAPH, TABLE
from clinic.records import Json, Upload
from medcore.errors import InputError, MedCoreError
from medcore.fna.features import NAMES
from medcore.intake.image import Photo, read_image
from pages.widgets import parts, workspace
from pages.widgets.fna import nucleus_editor, single, values, work
from pages.widgets.session import actor


def start() -> None:
    parts.text(
        "Bring a micrograph of a stained smear, and click ten nuclei or more. The public table's pixel "
        "size is unknown, so only a local model trained on rows measured this way, at one magnification, "
        "can score the row."
    )
    workspace.uploader("Micrograph", "fna-micrograph", lambda uploads: _begin(uploads[0]))
    st.button("Try a drawn smear", on_click=_example)


def show(draft: Draft) -> None:
    from medcore.fna.nuclei import MIN_NUCLEI  # scikit-image would delay the page for tables

    inputs = _inputs(draft)
    picture, measures = parts.columns([3, 2], "micrograph")
    with picture:
        edit = partial(_edit, draft.id)
        nucleus_editor.show(
            draft.files[MICROGRAPH], inputs["size"], inputs["nuclei"], f"nuclei-{draft.id}", edit
        )
    with measures:
        parts.text(
            "Click a nucleus to outline it. Click an outline to select it, then drag its points.", muted=True
        )
        st.subheader(f"{len(inputs['nuclei'])} outlined, of at least {MIN_NUCLEI}")
        if TABLE not in draft.files:
            return
        row = work.table_of(draft)
        values.show(values.as_text(dict(zip(NAMES, row.features[0], strict=True)), digits=4))
        parts.download("Download the table row", "fna-row.csv", lambda: row.row_files([0])[0])
    if st.toggle("Score and save this mass", draft.correcting is not None, key=f"score-{draft.id}"):
        single.show(draft, inputs)


def _inputs(draft: Draft) -> Json:
    known = (draft.correcting.inputs if draft.correcting else {}) | draft.state
    return {key: known[key] for key in ("size", "nuclei", "characteristics")}


def _begin(upload: Upload) -> None:
    state = {"size": read_image(upload.data).size, "nuclei": [], "characteristics": []}
    workspace.begin(KIND, {MICROGRAPH: upload}, state)


def _example() -> None:
    from medcore.fna.example import example_smear

    Image.fromarray(example_smear()[0]).save(file := io.BytesIO(), "PNG")
    _begin(Upload("Drawn smear.png", file.getvalue()))


def _edit(draft_id: str, change: Json) -> None:
    try:
        _apply(drafts.get(actor(), draft_id), change)
    except MedCoreError as error:
        st.toast(str(error))  # a notice at the top would move the image under the pointer


def _apply(draft: Draft, change: Json) -> None:
    from medcore.fna import nuclei
    from medcore.fna.outlining import outline_nucleus

    inputs, pixels = _inputs(draft), _photo(draft.files[MICROGRAPH].id).pixels
    outlines, measured = list(inputs["nuclei"]), list(inputs["characteristics"])
    at = int(change["remove"] if "remove" in change else change.get("index", len(outlines)))
    if "remove" in change:
        del outlines[at : at + 1], measured[at : at + 1]
    else:
        if at >= nuclei.MAX_NUCLEI:
            raise InputError(f"At most {nuclei.MAX_NUCLEI} nuclei can be outlined.")
        if "add" in change:
            points = outline_nucleus(pixels, *change["add"])
        else:
            points = change.get("outline") or nuclei.resample(change["trace"])
        outline = np.round(points, 2).tolist()
        measured[at : at + 1] = [nuclei.measure_nucleus(pixels, outline).tolist()]
        nuclei.check_apart(outline, outlines[:at] + outlines[at + 1 :])
        outlines[at : at + 1] = [outline]
    row = (
        Upload("Measured mass.csv", nuclei.table_row(measured))
        if len(measured) >= nuclei.MIN_NUCLEI
        else None
    )
    drafts.update(actor(), draft.id, {"nuclei": outlines, "characteristics": measured}, put={TABLE: row})


@st.cache_resource(max_entries=2, ttl=900, show_spinner=False)
def _photo(file_id: str) -> Photo:
    return read_image(files.read(actor(), file_id).data)
