"""Rebuild the shipped FNA models from scikit-learn's copy of the Wisconsin table: python -m training.fna"""

from medcore.fna.example import public_cases
from medcore.fna.model import WEIGHTS, Recipe, train_model


def main() -> None:
    """Train each recipe on all 569 cases."""
    features, malignant = public_cases()
    for recipe in Recipe:
        (WEIGHTS / f"{recipe}.json").write_bytes(train_model(features, malignant, recipe=recipe).to_bytes())


if __name__ == "__main__":
    main()
