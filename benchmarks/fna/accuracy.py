"""Every FNA accuracy figure: python -m benchmarks.fna.accuracy [--seed N] [--repeats N] [--write]"""

import argparse
import json
from collections import defaultdict
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from medcore.fna.arrays import Flags, Floats, Indices
from medcore.fna.confidence import Partitions
from medcore.fna.example import public_cases
from medcore.fna.explanation import Explainer
from medcore.fna.features import magnified
from medcore.fna.model import EVIDENCE, Recipe, Scores, train_model
from medcore.fna.recipes import make_folds
from medcore.fna.validation import bootstrap, performance, pooled, proportion

FOLDS = 10
PAPER_SPLITS = 40
PAPER_TRAINING = {False: 150, True: 100}  # benign and malignant masses
OTHER_MAGNIFICATIONS = (0.5, 0.7, 0.8, 1.25, 1.5)
_CALIBRATION_EDGES = (0.05, 0.2, 0.5, 0.85, 0.95)
_FALSE_POSITIVE_RATES = (0, 0.003, 0.006, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1)


def one_repeat(features: Floats, malignant: Flags, seed: int) -> dict[str, Scores]:
    """Cross-validate once: scaling, tuning and calibration see only each fold's training rows."""
    folds: dict[str, list[tuple[Indices, Scores]]] = defaultdict(list)
    for train, test in make_folds(malignant, FOLDS, seed):
        known, unseen = (features[train], malignant[train]), features[test]
        model = train_model(*known)
        peer = make_pipeline(StandardScaler(), LogisticRegression()).fit(*known)
        nowhere = np.zeros(len(test), bool)
        scores = {
            "Default, checked": model.score(unseen, checked=True),
            "Default, not checked": model.score(unseen, checked=False),
            "Paper's method, checked": train_model(*known, recipe=Recipe.PAPER).score(unseen, checked=True),
            "Logistic regression": Scores(peer.predict_proba(unseen)[:, 1], nowhere, nowhere, nowhere),
        }
        for factor in OTHER_MAGNIFICATIONS:
            guarded = model.score(magnified(unseen, factor), checked=False)
            scores[f"×{factor}, guard on"] = guarded
            scores[f"×{factor}, guard off"] = replace(guarded, scale_dependent=nowhere)
        for name, each in scores.items():
            folds[name].append((test, each))
    return {name: pooled(each) for name, each in folds.items()}


def curves(repeats: list[Scores], malignant: Flags) -> dict[str, Any]:
    """Return the ROC and calibration curves as (x, y, low, high) points."""
    probability = np.array([scores.probability for scores in repeats])

    def sensitivity(rows: Indices, rate: float) -> float:
        benign, cancers = (probability[:, rows[malignant[rows] == kind]] for kind in (False, True))
        return 1.0 if rate == 1 else (cancers > np.quantile(benign, 1 - rate, axis=1, keepdims=True)).mean()

    roc = [(rate, *bootstrap(partial(sensitivity, rate=rate), malignant)) for rate in _FALSE_POSITIVE_RATES]
    bins = np.digitize(probability, _CALIBRATION_EDGES)
    calibration = [
        (
            probability[inside].mean(),
            *proportion((inside & malignant).sum() / len(repeats), inside.sum() / len(repeats)),
        )
        for inside in (bins == number for number in np.unique(bins))
    ]
    return {"roc": roc, "calibration": calibration}


def paper_tables(features: Floats, malignant: Flags, seed: int) -> dict[str, Any]:
    """Reproduce Tables 1 and 2 over random 250/319 splits, and both figures on the first split."""
    rng = np.random.default_rng(seed)
    accuracy, partitions, selected = defaultdict(list), defaultdict(list), []
    figures: list[dict[str, Any]] = []
    for _ in range(PAPER_SPLITS):
        train = np.concatenate(
            [rng.permutation(np.flatnonzero(malignant == k))[:n] for k, n in PAPER_TRAINING.items()]
        )
        test = np.setdiff1d(np.arange(len(malignant)), train)
        model = train_model(features[train], malignant[train], recipe=Recipe.PAPER)
        selected.append(len(model.ensemble.scaling.columns))
        confidences = []
        for member in model.ensemble.members:
            outputs = member.classifier.output(model.ensemble.scaling(features))
            accuracy[member.name].append(
                [((outputs > 0) == malignant)[rows].mean() for rows in (train, test)]
            )
            as_published = Partitions.fit(outputs[train], malignant[train])
            partitions[member.name].append(as_published.confidence)
            confidences.append(as_published(outputs))
        right = (np.mean(confidences, axis=0) > 0.5) == malignant
        accuracy["Combined"].append([right[train].mean(), right[test].mean()])
        if not figures:
            explainer = Explainer(model)
            places = explainer.places(features[test]).round(3).tolist()
            held_out = replace(explainer.backdrop, places=places, malignant=tuple(malignant[test].tolist()))
            figures = [asdict(explainer.backdrop), asdict(held_out)]
    return {
        "splits": PAPER_SPLITS,
        "features_selected": [min(selected), max(selected)],
        "accuracy": {
            name: {
                "mean": np.mean(each, axis=0),
                "sd": np.std(each, axis=0, ddof=1),
                "best": np.max(each, axis=0),
            }
            for name, each in accuracy.items()
        },
        "partitions": {name: np.mean(each, axis=0) for name, each in partitions.items()},
        "figures": figures,
    }


def main() -> None:
    """Print the figures, and with --write store them for the Evidence page."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first repeat's fold seed")
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--write", action="store_true", help=f"update {EVIDENCE.name}")
    options = parser.parse_args()
    features, malignant = public_cases()
    repeats = [one_repeat(features, malignant, options.seed + number) for number in range(options.repeats)]
    results = {name: performance([each[name] for each in repeats], malignant) for name in repeats[0]}
    print(f"{'':26}accuracy     AUC   Brier  definite  missed  false alarms  withheld")
    for name, each in results.items():
        withheld = (each.benign[3] + each.malignant[3]) / len(malignant)
        print(
            f"{name:26}{each.accuracy[0]:8.2%}{each.auc[0]:8.4f}{each.brier[0]:8.4f}{each.definite[0]:10.1%}"
            f"{each.malignant[0]:8.1f}{each.benign[2]:14.1f}{withheld:10.2%}"
        )
    paper = paper_tables(features, malignant, options.seed)
    print(f"Paper's protocol, {paper['features_selected']} features selected: training, test ± SD (best)")
    for name, row in paper["accuracy"].items():
        print(
            f"{name:10}{row['mean'][0]:7.1%}{row['mean'][1]:7.1%} ± {row['sd'][1]:.1%} ({row['best'][1]:.1%})"
        )
    if options.write:
        evidence = {
            "repeats": options.repeats,
            "models": {name: asdict(each) for name, each in results.items() if name[0] != "×"},
            "magnification": {name: asdict(each) for name, each in results.items() if name[0] == "×"},
            **curves([each["Default, checked"] for each in repeats], malignant),
            "paper": paper,
        }
        EVIDENCE.write_text(json.dumps(evidence, default=np.ndarray.tolist) + "\n")


if __name__ == "__main__":
    main()
