"""Measure detection, colour and scar on phantoms: `python -m benchmarks.cosmesis_photo.accuracy`.

Every shape is that of a patient kept out of the prior and of tuning. Writes the package's evidence.json.
"""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.cosmesis_photo import lit, skin
from benchmarks.cosmesis_photo.errors import contour_gap, errors_mm
from benchmarks.cosmesis_photo.scenes import RENDERERS, TONES, Renderer, scene
from medcore.cosmesis import photo
from medcore.cosmesis.landmarks import Landmarks
from medcore.cosmesis.photo.pixels import Floats
from medcore.cosmesis.photo.scar import GRADE_CONTRASTS
from training.cosmesis_prior import annotations
from training.data import shared_data

EVIDENCE = Path(photo.__file__).parent / "evidence.json"
SEED = 1000  # scenes for tuning use smaller seeds
TARGETS = ["nipple", "contour", "LBC"]
GROSS_MM = 10
PATIENT_STEP = 2  # keeps a run to a few minutes
COLOUR_PATIENTS = 6


def detect(shapes: Floats, renderers: dict[str, Renderer], seed: int) -> pd.DataFrame:
    """Return the errors on each shape, from each renderer, on every skin tone."""
    rows = []
    for name, renderer in renderers.items():
        for index, shape_cm in enumerate(shapes):
            for tone, colour in TONES.items():
                truth = scene(shape_cm, renderer, colour, seed + index)
                proposal = photo.propose(truth.image)
                row = {"Renderer": name, "Skin": tone, "sure": proposal.sure}
                rows.append(row | errors_mm(proposal.landmarks, truth))
    return pd.DataFrame(rows)


def summarise(errors: pd.DataFrame) -> pd.DataFrame:
    """Return one column for each renderer."""
    columns = {}
    for name, rows in errors.groupby("Renderer", sort=False):
        by_tone = rows.groupby("Skin")[TARGETS].median()
        sure, marks = rows[rows.sure], rows.mark.dropna()
        column = {f"Median {key} error (mm)": rows[key].median() for key in [*TARGETS, "end", "notch"]}
        column |= {
            f"90th percentile, {key} (mm)": rows[key].quantile(0.9, interpolation="higher") for key in TARGETS
        }
        column |= {f"Worst tone ÷ best, {key}": by_tone[key].max() / by_tone[key].min() for key in TARGETS}
        column["Sure (%)"] = 100 * rows.sure.mean()
        column["Of those, nipple, contour or LBC over 1 cm out (%)"] = (
            100 * (sure[TARGETS] > GROSS_MM).any(axis=1).mean()
        )
        column["Of those, notch over 2 cm out (%)"] = 100 * (sure.notch > 2 * GROSS_MM).mean()
        column["Scale marks found (%)"] = 100 * (marks < GROSS_MM).mean()
        column["Photographs given a false mark (%)"] = 100 * rows.false_mark.mean()
        columns[name] = column
    return pd.DataFrame(columns).rename_axis("Measure")


def edits(shapes: Floats) -> pd.DataFrame:
    """Return the error of retracing from true ends alone, and how often a missing nipple is noticed."""
    columns = {}
    for name, renderer in RENDERERS.items():
        gaps, sure = [], []
        for index, shape_cm in enumerate(shapes):
            colour = list(TONES.values())[index % len(TONES)]
            truth = scene(shape_cm, partial(_without_left_nipple, renderer), colour, SEED + index)
            contour = truth.landmarks.right.contour
            gaps.append(
                10
                * contour_gap(photo.retrace(truth.image, contour[0], contour[-1]), contour)
                / truth.px_per_cm
            )
            sure.append(photo.propose(truth.image).sure)
        columns[name] = {
            "Median contour error, retraced from its ends (mm)": np.median(gaps),
            "Unsure when a nipple is missing (%)": 100 - 100 * np.mean(sure),
        }
    return pd.DataFrame(columns).rename_axis("Measure")


def _without_left_nipple(renderer: Renderer, landmarks: Landmarks, *conditions: Any) -> Floats:
    return renderer(replace(landmarks, left=replace(landmarks.left, nipple=None)), *conditions)


def colours(shapes: Floats) -> pd.DataFrame:
    """Return, by tone, the false difference under side lighting and the response to a true one."""
    rows = {}
    for tone, colour in TONES.items():
        graded, lamp, tinted = [], [], []
        for index, landmarks in enumerate(map(skin.symmetric, shapes)):
            side = 0.15 * (-1) ** index
            take = partial(skin.photograph, landmarks, skin=colour, seed=SEED + index)
            compare = partial(photo.compare_colour, landmarks=landmarks, treated="left")
            graded += [compare(take(renderer, side_lighting=side)) for renderer in RENDERERS.values()]
            lamp.append(compare(take(partial(lit.render, lamp_x=2 * side))))
            tinted.append(compare(take(RENDERERS["painted"], side_lighting=side, tint=skin.RADIOTHERAPY)))
        rows[tone] = {
            "Largest ΔE00, 15% side lighting": max(result.delta_e for result in graded),
            "Largest ΔE00, lamp 17° to one side": max(result.delta_e for result in lamp),
            "Scored 0 (%)": 100 * np.mean([result.score == 0 for result in graded + lamp]),
            "Tinted: true ΔE00": skin.true_difference(colour, skin.RADIOTHERAPY),
            "Tinted: median measured": np.median([result.delta_e for result in tinted]),
        }
    return pd.DataFrame(rows).T.rename_axis("Skin")


def scars() -> pd.DataFrame:
    """Return, by tone, the measured contrast of scars drawn at each clinical grade's typical contrast."""
    rows = {}
    for tone, colour in TONES.items():
        direction = np.array(
            [0.8 if "dark" in tone else -0.8, 0.6, 0]
        )  # pale on dark skin, red-brown on light
        rows[tone] = {
            f"Drawn at {true}": np.median(
                [skin.measure_drawn_scar(colour, true * direction, SEED + n).contrast for n in range(5)]
            )
            for true in GRADE_CONTRASTS
        }
    return pd.DataFrame(rows).T.rename_axis("Skin")


def main() -> None:
    patients = annotations(shared_data(), held_out=True)[::PATIENT_STEP]
    shapes = patients[np.arange(len(patients)), np.arange(len(patients)) % patients.shape[1]]
    errors = detect(shapes, RENDERERS, SEED)
    by_tone = errors.groupby(["Renderer", "Skin"], sort=False)
    tables = [
        (
            "Landmark detection on phantoms",
            f"Not validated on patients. The outlines of {len(shapes)} unseen patients, "
            f"each drawn on {len(TONES)} skin tones, with random backgrounds, side lighting, blur and tilt. "
            "Unsure proposals are counted. The detector was tuned on the painted and lit renderers, "
            "and not on the layered one.",
            pd.concat([summarise(errors), edits(shapes)]),
        ),
        (
            "Detection by skin tone",
            "Median errors in millimetres. Every tone has the same outlines and conditions.",
            by_tone[TARGETS].median().assign(**{"Sure (%)": 100 * by_tone.sure.mean()}),
        ),
        (
            "Colour on symmetric phantoms",
            f"{COLOUR_PATIENTS} outlines a tone. With no true difference the score should be 0 "
            "(ΔE00 under 2). Tinted: one breast made darker and redder, under 15% side lighting.",
            colours(shapes[:COLOUR_PATIENTS]),
        ),
        (
            "Scar contrast on phantoms",
            "The measured CIELAB difference of a scar 3 mm wide, traced up to 2 mm off its line; "
            "median of 5.",
            scars(),
        ),
    ]
    evidence = []
    for title, note, table in tables:
        rows = table.round(2).reset_index()
        print(f"\n{title}\n{rows.to_string(index=False)}")
        evidence.append({"title": title, "note": note, "rows": json.loads(rows.to_json(orient="records"))})
    EVIDENCE.write_text(
        json.dumps({"tables": evidence}, indent=1, ensure_ascii=False) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    main()
