"""The FNA part of the Evidence page."""

import json
from functools import cache

import streamlit as st
from pydantic import TypeAdapter

from clinic.records import Json
from medcore.fna import charts
from medcore.fna.explanation import Backdrop
from medcore.fna.model import BENIGN_BELOW, EVIDENCE, MALIGNANT_ABOVE
from pages.widgets import parts
from pages.widgets.fna import explanation, performance

# Mu and Nandi's Table 1 (training and test accuracy) and Table 2 (percent malignant in B2, B1, M1, M2).
_PUBLISHED_ACCURACY = {
    "LDA": ("95.6%", "95.6%"),
    "KFDA": ("97.6%", "96.2%"),
    "SVM": ("99.2%", "97.5%"),
    "SCH": ("100%", "98.8%"),
    "Combined": ("", "99.5%"),
}
_PUBLISHED_PARTITIONS = {
    "LDA": (0, 10.8, 95.8, 100),
    "KFDA": (0, 6.3, 98.0, 100),
    "SVM": (0, 2.6, 100, 100),
    "SCH": (0, 0, 100, 100),
}
_LIMITS = (
    "Intended use: a second opinion for a pathologist on breast aspirates whose nuclei were measured as "
    "in the Wisconsin table. It supports the triple test and does not replace it.",
    "The 569 masses come from one centre, where 37% were malignant. Where cancer is rarer or commoner, the "
    "probabilities are too high or too low. No outside laboratory has tested the model.",
    "The same 569 masses chose the recipe and its two lines, so the figures are somewhat optimistic.",
    "Hard cases are harder: on 56 aspirates that cytology had called indeterminate, the original Wisconsin "
    "system was right in 75% (Teague et al., 1997).",
    "Sizes are in pixels of unknown size. Until your laboratory has checked the model, a definite call "
    "must also hold at other magnifications.",
    "Data: Wolberg, Mangasarian and Street, Breast Cancer Wisconsin (Diagnostic), UCI, doi:10.24432/C5DW2B.",
)


def show() -> None:
    sections = {
        "The recommended model": _default,
        "The paper, reproduced": _paper,
        "Intended use and limits": _limits,
    }
    parts.section("Section", sections)(_evidence())


@cache
def _evidence() -> Json:
    return json.loads(EVIDENCE.read_text("utf-8"))


def _default(evidence: Json) -> None:
    models = {name: performance.stored(each) for name, each in evidence["models"].items()}
    parts.text(
        f"{evidence['repeats']} repeats of 10-fold cross-validation on 569 masses, with scaling, tuning "
        f"and calibration inside each fold. Likely benign is under {BENIGN_BELOW:.0%}, and likely "
        f"malignant is over {MALIGNANT_ABOVE:.0%}. "
        "“Checked” means that the laboratory has checked the model on its own cases."
    )
    performance.compare(models)
    roc, calibration = parts.columns([1, 1], "curves")
    with roc:
        st.subheader("ROC curve, with its 95% band")
        explanation.draw(
            charts.curve_chart([(0, 0, 0, 0), *evidence["roc"]], "1 − specificity", "Sensitivity")
        )
    with calibration:
        st.subheader("Calibration, with 95% intervals")
        explanation.draw(charts.curve_chart(evidence["calibration"], "Stated probability", "Share malignant"))
    for column, state in zip(parts.columns([1, 1], "counts"), ("checked", "not checked"), strict=True):
        with column:
            st.subheader(f"Mean number of masses, {state}")
            performance.confusion(models[f"Default, {state}"])
    st.subheader("The same masses at another magnification")
    scaled = {name: performance.stored(each) for name, each in evidence["magnification"].items()}
    parts.table(
        ("Lengths", "Definite calls", "Of 212 cancers, called benign", "Of 357 benign, called malignant"),
        [
            (name, f"{p.definite[0]:.0%}", f"{p.malignant[0]:.1f}", f"{p.benign[2]:.1f}")
            for name, p in scaled.items()
        ],
    )


def _paper(evidence: Json) -> None:
    paper = evidence["paper"]
    fewest, most = paper["features_selected"]
    parts.text(
        f"Mu and Nandi report one split of 250 training and 319 test masses, with 9 selected features. "
        f"Here are {paper['splits']} random splits, where the genetic algorithm selected {fewest} to {most}."
    )
    st.subheader("Table 1: accuracy")
    rows = []
    for name, (training, test) in _PUBLISHED_ACCURACY.items():
        ours = paper["accuracy"][name]
        spread = [f"{mean:.1%} ± {sd:.1%}" for mean, sd in zip(ours["mean"], ours["sd"], strict=True)]
        rows.append((name, training, spread[0], test, spread[1], f"{ours['best'][1]:.1%}"))
    parts.table(
        (
            "Classifier",
            "Training, published",
            "Training, here",
            "Test, published",
            "Test, here",
            "Best split",
        ),
        rows,
    )
    st.subheader("Table 2: percent malignant in each partition of the training outputs")
    parts.table(
        ("Here (published)", "B2", "B1", "M1", "M2"),
        [
            (
                name,
                *(
                    f"{100 * a:.1f} ({b:g})"
                    for a, b in zip(paper["partitions"][name], published, strict=True)
                ),
            )
            for name, published in _PUBLISHED_PARTITIONS.items()
        ],
    )
    titles = ("Figure 1: the first split's training masses", "Figure 2: its test masses")
    for number, (title, figure) in enumerate(zip(titles, paper["figures"], strict=True)):
        st.subheader(title)
        explanation.spaces(TypeAdapter(Backdrop).validate_python(figure), key=f"figure-{number}")


def _limits(_: Json) -> None:
    for limit in _LIMITS:
        parts.text(limit)
