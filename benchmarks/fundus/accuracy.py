"""Measure both methods on the development sets, and write medcore/fundus/evidence.json."""

import json
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.fundus import robustness
from benchmarks.fundus.card import CARD
from benchmarks.fundus.scoring import SETS, labelled_rows, screen_and_score
from medcore.fundus import model_version
from medcore.fundus.pipeline import CALIBRATION
from training.data import shared_data
from training.fundus.alterations import HARMLESS, SPOILING, TESTING

EVIDENCE = CALIBRATION.parents[1] / "evidence.json"
RUNS = [("network", name) for name in SETS] + [
    ("superpixel", name) for name in ("drishti_gs", "papila", "gamma")
]
ALTERED_PER_SET = 20
OUTLINE_COLUMNS = {
    "disc_dice": "Disc Dice",
    "cup_dice": "Cup Dice",
    "vcdr_mae": "CDR error",
    "vcdr_bias": "CDR bias",
    "vcdr_off_by_0.2": "Off by over 0.2",
    "graded_but_wrong_disc": "Wrong discs",
    "eye_right": "Eye right",
}
SCREENING_COLUMNS = {
    "vcdr_auc": "AUC of the CDR",
    "glaucoma_passed": "Glaucomas passed",
    "healthy_referred": "Healthy eyes referred",
    "borderline": "Borderline",
}
PAPER_COLUMNS = ["Method", "Set", "Disc overlap error", "Cup overlap error", "CDR error"]
PAPER_TABLE_2 = [
    ("paper: elliptical Hough transform", "not named", 0.14, 0.25, 0.15),
    ("paper: superpixels", "not named", 0.11, 0.18, 0.09),
    ("paper: both", "not named", 0.07, 0.11, 0.06),
]


def _table(title: str, note: str, rows: pd.DataFrame) -> dict[str, object]:
    return {"title": title, "note": note, "rows": json.loads(rows.round(3).to_json(orient="records"))}


def _against_experts(folder: Path, out: Path) -> pd.DataFrame:
    """Return each graded photograph that has an expert's cup: both CDRs, the interval, the overlap errors."""
    results = pd.read_csv(out / "results.csv")
    rows = []
    for label, result in zip(labelled_rows(folder).itertuples(), results.itertuples(), strict=True):
        if label.mask != "disc+cup" or result.status != "ok":
            continue
        truth = np.asarray(Image.open(folder / "masks" / f"{Path(label.image).stem}.png"))
        found = np.asarray(Image.open(out / result.mask))
        row = {"expert": label.vcdr, "automatic": result.vcdr, "CDR error": abs(result.vcdr - label.vcdr)}
        for name, level in (("Disc overlap error", 0), ("Cup overlap error", 1)):
            row[name] = (
                1 - (np.minimum(truth, found) > level).sum() / (np.maximum(truth, found) > level).sum()
            )
        covered = result.vcdr_low <= label.vcdr <= result.vcdr_high
        rows.append(row | {"Covered": covered, "Width": result.vcdr_high - result.vcdr_low})
    return pd.DataFrame(rows)


def _score_table(scores: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    names = {"Method": "Method", "Set": "Set", "images": "Photographs", "graded": "Graded"} | columns
    counted = scores.astype({"images": "Int64", "graded_but_wrong_disc": "Int64"})
    return counted.dropna(subset=next(iter(columns)))[list(names)].rename(columns=names)


def _coverage(pairs: pd.DataFrame) -> pd.DataFrame:
    sizes = pd.cut(pairs["expert"], [0, 0.5, 0.7, 1], labels=["CDR to 0.5", "CDR 0.5 to 0.7", "CDR over 0.7"])
    grouped = pd.concat([pairs.assign(Group=group) for group in ("all", pairs["Set"], sizes.astype(str))])
    summary = grouped.groupby(["Method", "Group"]).agg(
        Photographs=("Covered", "size"), Covered=("Covered", "mean"), Width=("Width", "mean")
    )
    return summary.reset_index()


def _alterations(data: Path) -> pd.DataFrame:
    moves = []
    for name in ("drishti_gs", "papila", "gamma", "acrima"):
        images = labelled_rows(data / name)["image"]
        paths = [data / name / "images" / image for image in images[:: len(images) // ALTERED_PER_SET]]
        names = HARMLESS if name == "acrima" else HARMLESS | TESTING | SPOILING  # its crops have no field
        moves.append(robustness.alter_all(paths[:ALTERED_PER_SET], names))
    harmless = pd.concat(moves)[list(HARMLESS)]
    harder = pd.concat(moves[:-1]).drop(columns=list(HARMLESS))
    return pd.concat(map(robustness.summarise, (harmless, harder)))


def main() -> None:
    cv2.setNumThreads(1)
    data, figures, compared = shared_data() / "fundus", [], []
    for method, name in RUNS:
        with tempfile.TemporaryDirectory() as out:
            figures.append({"Method": method, "Set": name} | screen_and_score(data / name, method, Path(out)))
            compared.append(_against_experts(data / name, Path(out)).assign(Method=method, Set=name))
    scores, pairs = (
        pd.DataFrame(figures),
        pd.concat([table for table in compared if len(table)], ignore_index=True),
    )
    overlaps = pairs.groupby(PAPER_COLUMNS[:2])[PAPER_COLUMNS[2:]].mean().reset_index()
    tables = [
        _table(
            "Outlines against experts",
            "Development sets: never fitted on, but looked at during development. Drishti-GS and the myopia "
            "set share their cameras with training. An ungradable photograph counts as Dice 0.",
            _score_table(scores, OUTLINE_COLUMNS),
        ),
        _table(
            "Screening against diagnoses",
            "One photograph at a time, at the default lines. Passed means that no criterion was met.",
            _score_table(scores, SCREENING_COLUMNS),
        ),
        _table(
            "Beside the paper's Table 2",
            "Overlap error is one minus intersection over union, on graded photographs. The paper does not "
            "name its data, so its rows cannot be reproduced.",
            pd.concat([overlaps, pd.DataFrame(PAPER_TABLE_2, columns=PAPER_COLUMNS)]),
        ),
        _table(
            "Coverage of the 90% interval",
            "How often the experts' CDR lies in the interval, by camera and by the experts' cup size.",
            _coverage(pairs),
        ),
        _table(
            "Held-out training rows",
            "The network's interval was fitted on these rows. A set held out whole was read by an outliner "
            "trained briefly without it; its bias is largely how that set's experts draw a cup.",
            pd.DataFrame(json.loads(CALIBRATION.read_text())["held_out"]),
        ),
        _table(
            "Altered photographs",
            "The network on altered copies of development photographs, against its reading of the originals. "
            f"These should be refused: {', '.join(SPOILING)}.",
            _alterations(data),
        ),
    ]
    agreement = pairs.rename(columns=str.lower)[["method", "set", "expert", "automatic"]].round(2)
    evidence = {
        "model": model_version(),
        "tables": tables,
        "agreement": agreement.sort_values(list(agreement)).to_dict("records"),
        "card": CARD,
    }
    EVIDENCE.write_text(json.dumps(evidence, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    for table in tables:
        print(table["title"], pd.DataFrame(table["rows"]).to_string(index=False), sep="\n", end="\n\n")


if __name__ == "__main__":
    main()
