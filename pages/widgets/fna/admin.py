"""Checking the shipped model on the laboratory's confirmed cases, and training a local one."""

from functools import partial

import streamlit as st

from clinic import drafts, jobs, local_models, settings
from clinic.methods.fna import laboratory
from clinic.methods.fna.scoring import KIND, FnaCheck
from clinic.records import Json
from medcore.fna.features import COUNT, Origin
from medcore.fna.laboratory import (
    FOLDS,
    MAX_CONFIRMED_ROWS,
    MIN_PATIENTS,
    Check,
    ConfirmedCases,
    check_shipped,
    confirmed_cases,
    labels_in,
)
from medcore.fna.model import shipped_version
from medcore.fna.table import MassTable
from pages.widgets import feedback, parts, progress, versions, workspace
from pages.widgets.fna import performance, work
from pages.widgets.session import actor


def show() -> None:
    _guard()
    st.subheader("Your confirmed cases")
    if uploaded := drafts.unsaved(actor(), laboratory.DRAFT_KIND):
        with st.container(horizontal=True, vertical_alignment="center"):
            parts.text(workspace.describe(uploaded[0]))
            st.button("Remove this upload", on_click=drafts.discard, args=(actor(), uploaded[0].id))
        with feedback.refusals():
            _evaluate(uploaded[0].id)
    else:
        parts.text(
            f"Bring the 30 features with a diagnosis column and, if possible, a patient column: at least "
            f"{MIN_PATIENTS} patients in each class, and at most {MAX_CONFIRMED_ROWS:,} rows."
        )
        workspace.uploader(
            "Confirmed cases", "fna-confirmed", lambda files: laboratory.upload(actor(), files[0]), max_mb=20
        )
    st.subheader("Models")
    versions.show(KIND, _report)
    if active := local_models.active_version(KIND):
        parts.download(
            "Download the model, for the command", f"{active}.json", partial(local_models.weights, active)
        )


def _guard() -> None:
    check = settings.load(FnaCheck)
    if check.version != shipped_version():
        parts.notice(
            "The shipped model has not been checked on this laboratory's cases, so a definite call must "
            "also hold at other magnifications. More masses are inconclusive as a result."
        )
        return
    parts.notice(
        f"The shipped model was checked on {check.cases:,} of this laboratory's confirmed cases.", "good"
    )
    st.button("Turn the magnification guard back on", on_click=settings.store, args=(actor(), FnaCheck()))


def _evaluate(draft_id: str) -> None:
    if not (columns := _choose_columns(_table(draft_id), draft_id)):
        return
    cases, check = _checked(draft_id, columns)
    cancers = int(cases.malignant.sum())
    parts.text(
        f"{cancers:,} malignant and {len(cases.malignant) - cancers:,} benign masses of "
        f"{len(set(cases.patients)):,} patients."
    )
    if cases.left_out:
        with st.expander(f"{len(cases.left_out):,} rows are left out"):
            st.dataframe([{"Mass": mass, "Why": why} for mass, why in cases.left_out], hide_index=True)
    if check:
        figures, counts = parts.columns([1, 1], "check")
        with figures:
            performance.compare({"The shipped model": check.performance})
        with counts:
            performance.confusion(check.performance)
            if check.objections:
                parts.notice(" ".join(["The magnification guard stays on.", *check.objections]), "caution")
            else:
                st.button(
                    "Accept this check and lift the guard",
                    on_click=laboratory.confirm_check,
                    args=(actor(), cases),
                )
    if lacking := cases.too_few():
        parts.notice(f"A local model cannot be trained yet. {lacking}", "caution")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        select_features = st.checkbox("Select features with the genetic algorithm")
        if st.button("Train a local model", type="primary"):
            jobs.start(actor(), KIND, "train", columns | {"select_features": select_features}, draft_id)
    progress.watch(KIND, "train", "Training", draft_id)


def _choose_columns(table: MassTable, draft_id: str) -> Json | None:
    def column(label: str, role: str, placeholder: str) -> str | None:
        named = table.column_for(role)
        index = table.others.index(named) if named else None
        return st.selectbox(label, table.others, index, key=f"{role}-{draft_id}", placeholder=placeholder)

    if not table.others:
        parts.notice("This table has no diagnosis column. Add one, and upload it again.", "problem")
        return None
    with st.container(horizontal=True):
        patient = column("Patient column", "patient", "None: go by each row's id")
        diagnosis = column("Diagnosis column", "diagnosis", "Choose")
        labels = labels_in(table, diagnosis) if diagnosis else []
        label = st.selectbox("Label that means malignant", labels, None, key=f"label-{draft_id}-{diagnosis}")
    return {"diagnosis": diagnosis, "malignant_label": label, "patient": patient} if label else None


def _report(report: Json) -> None:
    models = {
        f"Local, {FOLDS}-fold by patient": report["local"],
        "Shipped, on the same cases": report["shipped"],
    }
    measured = {name: performance.stored(each) for name, each in models.items() if each}
    performance.compare(measured)
    local, *shipped = measured.values()
    if shipped and local.brier[0] > shipped[0].brier[0]:
        parts.notice("The shipped model's probabilities were better on these cases.", "caution")
    if not report["own_cases"]:
        parts.notice(
            "Most of these cases are public ones that trained the shipped model: the guard stays on.",
            "caution",
        )
    features = "all 30 features" if len(report["features"]) == COUNT else "; ".join(report["features"])
    scope = "rows measured from micrographs" if report["origin"] == Origin.MICROGRAPH else "uploaded tables"
    parts.text(
        f"Trained on {sum(local.benign) + sum(local.malignant):,.0f} masses; scores {scope}; uses "
        f"{features}.",
        muted=True,
    )


@st.cache_resource(**work.CACHE)  # type: ignore[call-overload]
def _table(draft_id: str) -> MassTable:
    return laboratory.table_of(actor(), draft_id)


@st.cache_resource(**work.CACHE)  # type: ignore[call-overload]
def _checked(draft_id: str, columns: Json) -> tuple[ConfirmedCases, Check | None]:
    cases = confirmed_cases(_table(draft_id), **columns)
    return cases, check_shipped(cases)
