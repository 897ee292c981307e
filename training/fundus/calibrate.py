"""Fit each method's 90% interval on `train` rows that its weights never saw."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import QuantileRegressor

from medcore.fundus import WORKING_SIDE
from medcore.fundus.network import WEIGHTS
from medcore.fundus.pipeline import CALIBRATION, examine, superpixel_outlines
from medcore.fundus.result import EyeResult, Method
from medcore.intake.image import read_image_file
from training.fundus.samples import Sample

COVERAGE = 0.9
VALIDATION = "validation rows"


def _errors(samples: list[Sample], method: Method, weights: Path, held_out: str) -> pd.DataFrame:
    rows = []
    for sample in samples:
        pixels = read_image_file(sample.path, min_side=WORKING_SIDE).pixels
        finding = examine(pixels, weights=weights)
        if isinstance(finding, str) or sample.vcdr is None:
            continue
        paper = method is Method.SUPERPIXEL
        if outlines := superpixel_outlines(pixels, finding) if paper else (finding.disc, finding.cup):
            vcdr = EyeResult.from_outlines((1, 1), method, *outlines).vcdr or 0.0
            row = {"set": sample.source, "vcdr": vcdr, "error": vcdr - sample.vcdr}
            rows.append(row | {"held_out": held_out, "doubt": finding.signs.cup_doubt})
    return pd.DataFrame(rows)


def _fit_reach(errors: pd.DataFrame) -> dict[str, float]:
    """Fit the half-width as a line in the network's doubt, giving each way of holding out equal weight."""
    weights = 1 / errors.groupby("held_out")["error"].transform("size")
    line = QuantileRegressor(quantile=COVERAGE, alpha=0)
    line.fit(errors[["doubt"]], errors["error"].abs(), sample_weight=weights)
    return {"base": round(float(line.intercept_), 4), "per_doubt": round(float(line.coef_[0]), 4)}


def _summary(errors: pd.DataFrame, reach: dict[str, float]) -> list[dict[str, object]]:
    covered = errors["error"].abs() <= reach["base"] + reach["per_doubt"] * errors["doubt"]
    return [
        {
            "Held out": held_out,
            "Set": source,
            "Photographs": len(group),
            "CDR error": round(group["error"].abs().mean(), 3),
            "Bias": round(group["error"].mean(), 3),
            "SD": round(group["error"].std(), 3),
            "Covered": round(covered[group.index].mean(), 2),
        }
        for (held_out, source), group in errors.groupby(["held_out", "set"])
    ]


def calibrate(samples: list[Sample], left_out: dict[str, Path]) -> None:
    """Write the calibration. `left_out` maps a set to the weights of an outliner fitted without it."""
    validation = [sample for sample in samples if sample.validation and sample.vcdr is not None]
    tables = [_errors(validation, Method.NETWORK, WEIGHTS, VALIDATION)]
    for source, weights in left_out.items():
        unseen = [sample for sample in samples if sample.source == source]
        tables.append(_errors(unseen, Method.NETWORK, weights, f"all of {source}"))
    errors = pd.concat(tables, ignore_index=True)
    reach = _fit_reach(errors)
    paper = _errors(validation, Method.SUPERPIXEL, WEIGHTS, VALIDATION)["error"].abs()
    paper_reach = np.quantile(paper, COVERAGE * (1 + 1 / len(paper)), method="higher")
    calibration = {
        Method.NETWORK: reach,
        Method.SUPERPIXEL: {"base": round(float(paper_reach), 4), "per_doubt": 0.0},
        "held_out": _summary(errors, reach),
    }
    CALIBRATION.write_text(json.dumps(calibration, indent=1) + "\n")
