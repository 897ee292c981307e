"""Confidence of malignancy for breast fine-needle aspirates, from 30 nuclear features."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from medcore.fna.estimators import MalignancyClassifier, SCHClassifier

__all__ = ["MalignancyClassifier", "SCHClassifier"]


def __getattr__(name: str) -> type:
    # Scoring a table needs no scikit-learn, which takes longer to import than a table takes to score.
    if name not in __all__:
        raise AttributeError(name)
    from medcore.fna import estimators

    return getattr(estimators, name)
