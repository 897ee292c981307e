"""A table's results: the most pressing first, with the selected mass explained."""

from collections import Counter

import pandas as pd
import streamlit as st

from clinic import filing
from clinic.drafts import Draft
from clinic.methods.fna import METHOD, YOKOHAMA
from clinic.methods.fna.scoring import Batch
from medcore.fna import charts
from medcore.fna.analysis import SCALE_DEPENDENT
from medcore.fna.explanation import Outcome
from medcore.spreadsheet import to_csv
from medcore.wording import percent
from pages.widgets import fields, parts
from pages.widgets.fna import explanation, matching, work
from pages.widgets.session import actor


def show(draft: Draft) -> None:
    batch = work.batch_of(draft)
    views = {"Results": _results, "Match to patients and save": matching.show}
    with st.container(horizontal=True, vertical_alignment="center", key="fna-views"):
        view = parts.section("View", views, key=f"view-{draft.id}", width="stretch")
        work.choose_method(draft)
        rows = batch.analysis.rows.round({"p_malignant": 4})
        parts.download("Download results", "fna-results.csv", lambda: to_csv(rows))
    counts = Counter(batch.outcomes)
    tally = " · ".join(f"{outcome.words} {counts[outcome]:,}" for outcome in Outcome if counts[outcome])
    parts.text(" ".join([f"{len(batch.outcomes):,} rows: {tally}.", *batch.analysis.notices]), muted=True)
    view(draft, batch)


def _overview(batch: Batch) -> pd.DataFrame:
    """Return each row's id and result in words, in the table's order."""
    rows = batch.analysis.rows
    notes = rows["reason"].replace(SCALE_DEPENDENT, "Depends on the magnification.")
    return pd.DataFrame(
        {
            "Mass": rows["id"],
            "Result": [outcome.words for outcome in batch.outcomes],
            "Malignancy": rows["p_malignant"].map(percent, na_action="ignore").fillna(""),
            "Note": notes.mask(rows["training_case"], "Training case. " + notes),
        }
    )


def _results(draft: Draft, batch: Batch) -> None:
    listing, selection = parts.columns([1, 1], "results")
    shown = _overview(batch)
    picked = listing.dataframe(
        shown.iloc[batch.review_order],
        height=min(230, 38 + 28 * len(shown)),
        row_height=28,
        hide_index=True,
        on_select="rerun",
        selection_mode="single-row-required",
        key=f"results-{draft.id}-{batch.scorer}",
    ).selection.rows
    row = batch.review_order[picked[0] if picked else 0]
    (result,) = batch.results([row])
    category = matching.typed(draft, row).get("category", "")
    with selection:
        explanation.answer(result, category)
        key = f"category-{draft.id}-{row}"
        with st.container(horizontal=True, vertical_alignment="center"):
            parts.text(f"Your Yokohama category for mass {batch.table.ids[row]}")
            fields.optional(
                METHOD.decision_label,
                YOKOHAMA,
                category,
                disabled=str(row) in filing.saved_items(actor(), draft.id),
                label_visibility="collapsed",
                **fields.stored(key, lambda chosen: matching.keep(draft, {row: {"category": chosen}})),
            )
    placed = [outcome is not Outcome.UNUSABLE for outcome in batch.outcomes]
    explainer = batch.scorer.explainer
    places = explainer.places(batch.table.features[placed])
    masses = charts.mass_points(places, shown["Mass"][placed].tolist(), shown["Result"][placed].tolist())
    explanation.show(result, explainer.backdrop, masses)
