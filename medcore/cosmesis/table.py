"""A table of LBC values or of landmarks in, one row of measures and a grade out for each row."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from medcore.cosmesis.checks import scale_doubt, tilt_doubt
from medcore.cosmesis.grading import Grader, Suggestion, Surgery, shipped_grader
from medcore.cosmesis.landmarks import CONTOUR_POINTS, MARK_CM, Breast, Landmarks, Point
from medcore.cosmesis.measures import MEASURES, P_FORMS, TYPICAL_DEPTH_CM, measure
from medcore.cosmesis.planes import GRADES
from medcore.errors import InputError
from medcore.intake.table import check_row_count, parse_numbers, read_table

MAX_ROWS = 50_000

_CONTOURS = {side: [f"{side}_contour_{i}" for i in range(CONTOUR_POINTS)] for side in ("right", "left")}
_REQUIRED = [
    f"{point}_{axis}" for point in ("notch", *_CONTOURS["right"], *_CONTOURS["left"]) for axis in "xy"
]
_OPTIONAL = [f"{point}_{axis}" for point in ("mark", "right_nipple", "left_nipple") for axis in "xy"]
_NUMERIC = ["LBC", "LBC (mm)", *P_FORMS, "scar", "colour", "mark_cm", *_REQUIRED, *_OPTIONAL]
_IDS = ["id", "case id", "patient id", "case", "patient"]  # in order of preference
_ALIASES = {
    "LBC": ["lbc cm", "lower breast contour", "lower breast contour cm"],
    "scar": ["scar score", "scar visibility", "scar 0-3", "scar score 0-3"],
    "colour": [
        f"{word} {rest}"
        for word in ("colour", "color")
        for rest in ("", "score", "change", "0-3", "score 0-3")
    ],
    "surgery": ["surgery type", "type of surgery", "operation", "procedure"],
}
_SURGERY_WORDS: dict[str, Surgery] = {
    **dict.fromkeys(["", "conserving", "breastconserving", "breastconservingsurgery", "bcs"], "conserving"),
    **dict.fromkeys(["lumpectomy", "widelocalexcision", "wle", "quadrantectomy"], "conserving"),
    **dict.fromkeys(["preoperative", "preop", "baseline"], "preoperative"),
    "bilateral": "bilateral",
    "mastectomy": "mastectomy",
}
_BLANKS = ["", "-", "–", "—", "na", "n/a", "nan", "null"]
_SUMMARY_ROW = r"(?i)(?:totals?|sum|mean|average|median|sd|min|max):?"
_HEADER_WITHIN_ROWS = 50


def _key(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


_COLUMNS = {
    _key(spelling): name
    for name in [*_NUMERIC, *_IDS, "surgery"]
    for spelling in [name, *_ALIASES.get(name, [])]
}


@dataclass(frozen=True)
class GradedTable:
    """One row of results for each row of the input, and what the user should know about the reading."""

    rows: pd.DataFrame
    notices: tuple[str, ...]


def grade_table(data: bytes, grader: Grader | None = None) -> GradedTable:
    """Measure and grade every row of a CSV file or workbook.

    Parameters
    ----------
    data : bytes
        A table with an `lbc` column in cm, or with landmarks in pixels. `id`, `scar`, `colour` and
        `surgery` are optional. Landmarks are measured as given, without levelling.
    grader : Grader, optional
        The shipped one by default.

    Raises
    ------
    InputError
        If the file as a whole cannot be used. A faulty row is withheld, with its reason.
    """
    grader = grader or shipped_grader()
    table = read_table(data, max_rows=MAX_ROWS)
    cells, ignored = _named_columns(table.cells)
    check_row_count(len(cells), MAX_ROWS)
    has_landmarks = set(_REQUIRED) <= set(cells)
    numeric = cells[[name for name in _NUMERIC if name in cells]]
    for name in {"LBC", "mark_cm"} & set(numeric):
        numeric[name] = numeric[name].str.replace(r"(?i)(\d)\s*cm$", r"\1", regex=True)
    numbers = parse_numbers(numeric)
    faulty = pd.isna(numbers) & ~numeric.apply(lambda column: column.str.lower().isin(_BLANKS)).to_numpy()
    ids = next(
        (cells[name] for name in _IDS if name in cells), pd.Series(range(1, len(cells) + 1), dtype="str")
    )
    surgeries = cells["surgery"].tolist() if "surgery" in cells else [""] * len(cells)

    names, rows = list(numeric), []
    summaries = ids.str.fullmatch(_SUMMARY_ROW).to_numpy()
    overflows = cells["overflows"].to_numpy()
    for index, (row, surgery) in enumerate(zip(numbers, surgeries, strict=True)):
        try:
            if summaries[index]:
                raise InputError("This row summarises the others, and is not a patient.")
            if overflows[index]:
                raise InputError(
                    "This row has more cells than the header. Look for a stray or decimal comma."
                )
            if faulty[index].any():
                column = faulty[index].argmax()
                raise InputError(
                    f"{names[column]} is “{numeric.iat[index, column][:30]}”, which is not a number."
                )
            given = {
                name: value for name, value in zip(names, row.tolist(), strict=True) if not math.isnan(value)
            }
            rows.append(_grade_row(given, _surgery(surgery), grader, has_landmarks))
        except InputError as error:
            rows.append({"status": "withheld", "reason": str(error)})

    columns = [
        "status",
        "reason",
        "grade",
        "shape_grade",
        "rule_grade",
        "rule_score",
        *(f"p_{g}" for g in GRADES),
    ]
    results = pd.DataFrame(rows, columns=[*columns, *(("scale", *MEASURES) if has_landmarks else ())]).round(
        5
    )
    results.insert(0, "id", ids.to_numpy())
    unread = (f"These columns were not used: {_some(ignored)}.",) if ignored else ()
    return GradedTable(results, table.notices + unread)


def landmarks_from_row(row: Mapping[str, float]) -> Landmarks:
    """Return the landmarks in one row of a table, whose blank cells are absent from `row`."""

    def optional(name: str) -> Point | None:
        return required(name) if f"{name}_x" in row or f"{name}_y" in row else None

    def required(name: str) -> Point:
        try:
            return row[f"{name}_x"], row[f"{name}_y"]
        except KeyError as error:
            raise InputError(f"{error.args[0]} is blank. Give both coordinates of the point.") from None

    notch = required("notch")
    right, left = (
        Breast(tuple(map(required, _CONTOURS[side])), optional(f"{side}_nipple")) for side in _CONTOURS
    )
    return Landmarks(notch, right, left, optional("mark"), row.get("mark_cm", MARK_CM))


def _grade_row(
    given: dict[str, float], surgery: Surgery, grader: Grader, has_landmarks: bool
) -> dict[str, object]:
    if "LBC (mm)" in given:
        given.setdefault("LBC", given["LBC (mm)"] / 10)
    if not has_landmarks or ("LBC" in given and given.keys().isdisjoint(_REQUIRED)):
        return _columns(grader.suggest(given, surgery), [])

    landmarks = landmarks_from_row(given)
    measurement = measure(landmarks)
    values = measurement.values | {name: given[name] for name in ("scar", "colour") if name in given}
    notes = [doubt] if (doubt := tilt_doubt(landmarks)) else []
    if doubt := scale_doubt(measurement):
        # Nobody is there to confirm the scale, so it must not decide the grade.
        values["LBC"] = TYPICAL_DEPTH_CM * values["pLBC"]
        notes.append(f"{doubt} The measures use it as given; the grade uses an estimated scale.")
    if measurement.scale_source == "estimated":
        notes.append("There is no scale mark, so centimetres are estimated.")
    elif "mark_cm" not in given:
        notes.append(f"The scale mark was taken to be {MARK_CM:.0f} cm below the notch.")
    if "BRA" not in values:
        notes.append("A nipple is missing, so only the contours were measured.")
    suggestion = grader.suggest(values, surgery)
    return _columns(suggestion, notes) | {"scale": measurement.scale_source} | measurement.values


def _columns(suggestion: Suggestion, notes: list[str]) -> dict[str, object]:
    row: dict[str, object] = {
        "status": "ok",
        "reason": " ".join([*suggestion.notes, *notes]),
        "grade": suggestion.grade,
    }
    if shape := suggestion.shape:
        row |= {"shape_grade": shape.grade} | {f"p_{grade}": p for grade, p in shape.probabilities.items()}
    if rule := suggestion.rule:
        row |= {"rule_grade": rule.grade, "rule_score": rule.score}
    return row


def _surgery(text: str) -> Surgery:
    if (surgery := _SURGERY_WORDS.get(_key(text))) is None:
        raise InputError(f"surgery is “{text[:30]}”. Use conserving, preoperative, bilateral or mastectomy.")
    return surgery


def _named_columns(cells: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Return the known columns under the header, by their names here, and the unknown headings."""
    candidates = [
        [_COLUMNS.get(_key(cell)) for cell in row] for row in cells.head(_HEADER_WITHIN_ROWS).to_numpy()
    ]
    position = max(range(len(candidates)), key=lambda i: len(set(candidates[i]) - {None}))
    header = candidates[position]
    names = [name for name in header if name]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"More than one column is headed {_some(repeated)}. Keep one of each.")
    missing = [name for name in _REQUIRED if name not in names]
    if 0 < len(missing) < len(_REQUIRED):
        raise InputError(f"The table of landmarks lacks these columns: {_some(missing)}. Add them.")
    if missing and not {"LBC", "LBC (mm)"} & set(names):
        raise InputError(
            "The table has no lbc column and no landmarks. Give it a header row with lbc, scar and colour, "
            "or with notch_x, notch_y and the points of both contours."
        )
    ignored = [cell for cell, name in zip(cells.iloc[position], header, strict=True) if cell and not name]
    for score, stem in (("scar", "scar"), ("colour", "colo")):
        # Passing over a score would flatter every grade.
        if score not in names and (alike := [cell for cell in ignored if stem in cell.casefold()]):
            raise InputError(
                f"Is “{alike[0][:30]}” the {score} score from 0 to 3? Head it {score}, or remove it."
            )
    below = cells.iloc[position + 1 :]
    body = below.iloc[:, [index for index, name in enumerate(header) if name]]
    if body.empty:
        raise InputError("The table has a header but no rows. Add a row for each photograph.")
    body = body.set_axis(names, axis=1)
    if "LBC" in body and body["LBC"].str.fullmatch(r"(?i)\W*mm\W*").any():
        raise InputError(
            "LBC seems to be in millimetres. Head its column “LBC (mm)” and remove the units row."
        )
    headed = np.flatnonzero(cells.iloc[position] != "")[-1] + 1
    return body.assign(overflows=(below.iloc[:, headed:] != "").any(axis=1)), ignored


def _some(names: list[str], shown: int = 6) -> str:
    rest = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(" ".join(name.split())[:30] for name in names[:shown]) + rest
