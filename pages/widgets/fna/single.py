"""One mass: its result, and saving or correcting it."""

from dataclasses import replace

import streamlit as st

from clinic import drafts
from clinic.drafts import Draft
from clinic.methods.fna import scoring
from clinic.methods.fna.scoring import MICROGRAPH, RESULT, TABLE
from clinic.records import Assessment, Filing, Json, PatientDetails, Side, Upload
from medcore.fna.explanation import Outcome
from medcore.fna.table import read_masses
from pages.widgets import browser, feedback, fields, parts, saving, workspace
from pages.widgets.fna import explanation, values, work
from pages.widgets.session import actor


def show(draft: Draft, more_inputs: Json | None = None) -> None:
    case = _unchanged(draft) or _scored(draft)
    assert case.assessment is not None
    result, inputs = RESULT.validate_python(case.assessment.result), case.assessment.inputs
    if MICROGRAPH not in draft.files:
        browser.screen(draft.files[TABLE].id)  # corrected values give a new answer, above them
    explanation.answer(result, saving.decision_of(draft))
    explanation.show(result, result.backdrop)
    faulty = result.outcome is Outcome.UNUSABLE
    if MICROGRAPH not in draft.files and st.toggle("Correct the values", faulty, key=f"correct-{draft.id}"):
        with feedback.refusals():
            _correct_values(draft, inputs)
    with st.container(horizontal=True):
        typed_details = {
            "site": _field(draft, "site", "Site", inputs["site"]),
            "accession": _field(draft, "accession", "Accession number", inputs["accession"]),
        }
    inputs = inputs | scoring.specimen(typed_details) | (more_inputs or {})
    inputs["mass"] = draft.state.get("mass", inputs["mass"])
    files = {**draft.files, **case.files}
    saving.panel(
        draft, replace(case, assessment=replace(case.assessment, inputs=inputs), files=files), ask_side=True
    )


def _correct_values(draft: Draft, inputs: Json) -> None:
    def keep(texts: dict[str, str]) -> None:
        drafts.update(actor(), draft.id, {"typed": texts})

    texts = draft.state.get("typed") or values.as_text(inputs["features"])
    if typed := values.ask(f"values-{draft.id}", "Score again", texts, keep):
        kept = {key: draft.state.get(key, inputs[key]) for key in ("mass", "site", "accession")}
        file = work.table_of(draft).with_values(0, read_masses(typed))
        drafts.update(actor(), draft.id, kept, put={TABLE: Upload("Corrected mass.csv", file)})
        st.rerun()


def _unchanged(draft: Draft) -> Filing | None:
    """Return a reopened case's stored result, unless its values have been changed."""
    case = draft.correcting
    if case is None or case.files[TABLE].id != draft.files[TABLE].id:
        return None
    return Filing(
        Assessment(case.inputs, case.result, case.model_version, case.outcome, case.headline, case.priority)
    )


def _scored(draft: Draft) -> Filing:
    batch = work.batch_of(draft)
    with st.container(horizontal=True, vertical_alignment="center"):
        work.choose_method(draft)
        parts.text(" ".join(batch.table.notices), muted=True)
    stated = {role: batch.stated(role)[0] for role in ("patient", "side", "site", "accession")}
    if draft.correcting:
        stated |= {key: draft.correcting.inputs[key] for key in ("site", "accession")}
    blank = Filing(patient=PatientDetails(stated["patient"]), side=Side(stated["side"]))
    return batch.filings({0: blank}, {0: stated})[0]


def _field(draft: Draft, name: str, label: str, stated: str) -> str:
    return fields.line(label, draft.state.get(name, stated), **workspace.kept(draft, name))
