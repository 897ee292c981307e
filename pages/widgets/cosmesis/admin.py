"""Refitting the grade on the unit's own confirmed cases."""

import streamlit as st

from clinic import jobs
from clinic.methods.cosmesis import KIND, REFIT, graders
from clinic.records import Json
from medcore.cosmesis.refit import (
    COMPARED_COSTS,
    COMPARED_MEASURES,
    MIN_PATIENTS_PER_GRADE,
    check_enough,
    patients_per_grade,
)
from medcore.errors import InputError
from pages.widgets import parts, progress, versions
from pages.widgets.session import actor


def show() -> None:
    st.subheader("Refit on this unit's grades")
    parts.text(
        "The rule and the shape model are fitted again on the cases that have a panel's grade or a signed "
        f"one, both nipples, and scar and colour scores. It takes {MIN_PATIENTS_PER_GRADE} patients in each "
        "grade. Grades given after seeing the suggestion favour the model that made it, so a blinded "
        "panel's are best."
    )
    job = progress.watch(KIND, REFIT, "Leaving out each patient in turn")
    if job is None or job.finished:
        cases = graders.training_cases(actor())
        parts.facts(
            (grade.capitalize(), f"{count} patients") for grade, count in patients_per_grade(cases).items()
        )
        try:
            check_enough(cases)
            st.button("Refit and compare", type="primary", on_click=_start)
        except InputError as error:
            parts.notice(str(error))
    versions.show(KIND, _report)


def _start() -> None:
    jobs.start(actor(), KIND, REFIT)


def _report(report: Json) -> None:
    parts.text(f"{report['scope']}.")
    parts.text(f"{report['cases']} cases of {report['patients']} patients, each patient left out in turn.")
    parts.table(
        ("Suggested grade", "Quadratic κ", "Exact", "Within one grade"),
        [
            (name, f"{found['kappa']:.2f}", f"{found['accuracy']:.0%}", f"{found['within_one']:.0%}")
            for name, found in (("This model", report["local"]), ("The shipped model", report["shipped"]))
        ],
    )
    if report["local"]["kappa"] <= report["shipped"]["kappa"]:
        parts.notice("This model agrees with your grades no better than the shipped one does.", "caution")
    cells = {
        (c["measure"], c["model"], c["cost"]): f"{c['training_errors']:.1f}; {c['test_error']:.0%}"
        for c in report["comparisons"]
    }
    columns = [(model, cost) for model in ("Pairwise", "Ordinal") for cost in COMPARED_COSTS]
    parts.text(
        "Errors in training; then on the patient left out. The refitted rule is LBC, ordinal, C = 10.",
        muted=True,
    )
    parts.table(
        ("With scar and colour", *(f"{model} SVM, C = {cost}" for model, cost in columns)),
        [(name, *(cells[name, model, cost] for model, cost in columns)) for name in COMPARED_MEASURES],
    )
