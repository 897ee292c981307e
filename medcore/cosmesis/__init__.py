"""Aesthetic outcome after breast-conserving treatment: asymmetry measures and the Harris grade."""

from importlib import import_module
from typing import Any

# Loaded on first use, since grading a table needs neither scikit-learn nor OpenCV.
_HOMES = {
    "Breast": "landmarks",
    "Landmarks": "landmarks",
    "Ruler": "landmarks",
    "measure": "measures",
    "GRADES": "planes",
    "PUBLISHED_RULE": "planes",
    "Grader": "grading",
    "shipped_grader": "grading",
    "grade_table": "table",
    "OrdinalSVM": "svm",
    "PairwiseSVM": "svm",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
