"""Matching a table's rows to patients, previewing them, and saving them in one step."""

from datetime import date

import pandas as pd
import streamlit as st

from clinic import drafts, filing, patients
from clinic.drafts import Draft
from clinic.methods.fna import METHOD, YOKOHAMA
from clinic.methods.fna.scoring import Batch
from clinic.records import Filing, Json, PatientDetails, Side
from clinic.text import MAX_LINE_CHARACTERS
from medcore.fna.explanation import Outcome
from pages.widgets import batches, feedback, fields, parts, workspace
from pages.widgets.session import actor

_TYPED_IN = "(typed in below)"
_EDITABLE = {
    "save": st.column_config.CheckboxColumn("Save", width=70, pinned=True),
    "patient": st.column_config.TextColumn("Patient ID", max_chars=MAX_LINE_CHARACTERS),
    "side": st.column_config.SelectboxColumn("Side", options=[Side.LEFT.value, Side.RIGHT.value]),
    "site": st.column_config.TextColumn("Site", max_chars=MAX_LINE_CHARACTERS),
    "accession": st.column_config.TextColumn("Accession", max_chars=MAX_LINE_CHARACTERS),
    "category": st.column_config.SelectboxColumn("Yokohama", options=list(YOKOHAMA)),
}
_ORDER = ("save", "Mass", "Result", "patient", "Match", "side", "site", "accession", "category", "Agreement")


def typed(draft: Draft, row: int) -> Json:
    return draft.state.get("rows", {}).get(str(row), {})


def keep(draft: Draft, edits: dict[int, Json]) -> None:
    rows = drafts.get(actor(), draft.id).state.get("rows", {})
    changed = {str(row): rows.get(str(row), {}) | edit for row, edit in edits.items()}
    drafts.update(actor(), draft.id, {"rows": rows | changed})


def show(draft: Draft, batch: Batch) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = _patient_column(draft, batch)
        taken_on = _date(draft)
    saved = filing.saved_items(actor(), draft.id)
    rows = _preview(draft, batch, column).drop(index=[int(item) for item in saved])
    key = f"matching-{draft.id}-{column}-{len(saved)}"

    def keep_edits() -> None:
        keep(draft, {int(rows.index[at]): edit for at, edit in st.session_state[key]["edited_rows"].items()})

    st.data_editor(
        rows,
        hide_index=True,
        row_height=28,
        placeholder="",
        height=min(400, 40 + 28 * len(rows)),
        column_order=_ORDER,
        column_config=_EDITABLE,
        disabled=[name for name in _ORDER if name not in _EDITABLE],
        key=key,
        on_change=keep_edits,
    )
    ready = rows[rows["save"] & (rows["patient"] != "")]
    if differing := rows["Mass"][rows["Agreement"] != ""].tolist():
        parts.notice(f"Your category disagrees with the model for: {', '.join(differing[:20])}.", "problem")
    _say_what_happens(rows, len(ready), len(saved))
    with st.container(horizontal=True):
        saving = st.button("Save to patients", key=f"save-{draft.id}", type="primary", disabled=ready.empty)
        if saved and not rows["save"].any():
            batches.offer_to_finish(draft)
    if saving:
        with feedback.refusals(), st.spinner("Saving"):
            _save(draft, batch, ready, taken_on, finish=len(ready) == len(rows))


def _say_what_happens(rows: pd.DataFrame, ready: int, saved: int) -> None:
    tally = {
        "To save, each as an unsigned case": ready,
        "Without a patient ID": (rows["save"] & (rows["patient"] == "")).sum(),
        "Not ticked": (~rows["save"]).sum(),
        "Already saved": saved,
    }
    parts.text(" ".join(f"{label}: {count:,}." for label, count in tally.items() if count))
    if (~rows["save"] & (rows["Result"] == Outcome.UNUSABLE.words)).any():
        parts.notice(
            "To mend a row that was not scored, tick it and save it, then open its case and choose Correct."
        )


def _patient_column(draft: Draft, batch: Batch) -> str:
    options = [_TYPED_IN, *batch.table.others]
    current = draft.state.get("patient_column") or batch.table.column_for("patient") or _TYPED_IN
    return st.selectbox(
        "Patient IDs are in the column",
        options,
        options.index(current),
        width=300,
        **workspace.kept(draft, "patient_column"),
    )


def _date(draft: Draft) -> date:
    typed = date.fromisoformat(draft.state["date"]) if "date" in draft.state else date.today()
    return fields.day("Date of the aspirates", typed, width=200, **workspace.kept(draft, "date"))


def _preview(draft: Draft, batch: Batch, column: str) -> pd.DataFrame:
    """Return what the table states for each row, overlaid with what was typed."""
    rows = pd.DataFrame({role: batch.stated(role) for role in ("side", "site", "accession")}).assign(
        Mass=batch.table.ids,
        Result=[outcome.words for outcome in batch.outcomes],
        save=[outcome is not Outcome.UNUSABLE for outcome in batch.outcomes],
        patient="" if column == _TYPED_IN else batch.table.cells[column].tolist(),
        category="",
    )
    for row, edit in draft.state.get("rows", {}).items():
        for name, value in edit.items():
            rows.loc[int(row), name] = bool(value) if name == "save" else (value or "").strip()
    known = patients.known(actor(), set(rows["patient"]) - {""})
    rows["Match"] = [
        f"On record: {known[each].label}" if each in known else "New patient" if each else ""
        for each in rows["patient"]
    ]
    agreement = map(METHOD.agrees, batch.outcomes, rows["category"])
    return rows.assign(Agreement=["▲ Disagrees" if agrees is False else "" for agrees in agreement])


def _save(draft: Draft, batch: Batch, ready: pd.DataFrame, taken_on: date, *, finish: bool) -> None:
    details = ready.to_dict("index")
    blanks = {
        row: Filing(
            patient=PatientDetails(each["patient"]),
            side=Side(each["side"]),
            taken_on=taken_on,
            decision=each["category"],
        )
        for row, each in details.items()
    }
    ids = filing.save(actor(), draft.id, batch.filings(blanks, details), finish=finish)
    batches.saved(draft, len(ids), everything=finish)
