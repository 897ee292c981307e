"""Tables of how models did on confirmed cases."""

from collections.abc import Mapping

from pydantic import TypeAdapter

from medcore.fna.validation import CALLS, Estimate, Performance
from pages.widgets import parts

stored = TypeAdapter(Performance).validate_python
_MEASURES = {
    "Accuracy at 0.5": ("accuracy", ".1%"),
    "Area under the ROC curve": ("auc", ".3f"),
    "Brier score (lower is better)": ("brier", ".3f"),
    "Masses with a definite call": ("definite", ".1%"),
    "Cancers called benign": ("missed_cancers", ".1%"),
    "Benign masses called malignant": ("false_alarms", ".1%"),
}


def compare(models: Mapping[str, Performance]) -> None:
    parts.table(
        ("With 95% intervals", *models),
        [
            (label, *(_estimate(getattr(each, name), form) for each in models.values()))
            for label, (name, form) in _MEASURES.items()
        ],
    )


def confusion(result: Performance) -> None:
    classes = {"Benign": result.benign, "Malignant": result.malignant}
    parts.table(
        ("Confirmed as", *CALLS),
        [(name, *(f"{round(count, 1):g}" for count in counts)) for name, counts in classes.items()],
    )


def _estimate(estimate: Estimate, form: str) -> str:
    value, low, high = (format(number, form) for number in estimate)
    return f"{value} ({low} to {high})"
