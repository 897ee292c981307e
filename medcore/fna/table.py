"""A laboratory's table, read into masses: one for each row, with the reason where it cannot be used."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from medcore.fna.arrays import Flags, Floats
from medcore.fna.features import LENGTH_POWER, NAMES, Fault, Origin, find_faults, plain
from medcore.fna.layout import Layout, find_layout
from medcore.intake.table import MAX_ROWS, check_row_count, parse_numbers, read_table
from medcore.spreadsheet import to_csv

ROLES = {
    "id": "(mass|sample|specimen|case|record)(id|no|nr|number|code|codenumber)?|id(no|nr|number)?|identifier",
    "accession": "accession(id|no|nr|number)?|lab(id|no|nr|number)",
    "patient": "patient(id|no|nr|number|code)?|mrn|hospital(id|no|number)",
    "side": "side|laterality|breast",
    "site": "site|location|quadrant",
    "diagnosis": "diagnos.*|class.?|label|target|outcome|histology|malignan.*|y",
}
_DIAGNOSES = {"m", "b", "malignant", "benign", "0", "1", "-1", "2", "4", "0.0", "1.0", ""}
_SUMMARY_IDS = ["total", "totals", "sum", "mean", "average", "median", "min", "max", "minimum", "maximum"]
_CAUSES = {
    Fault.MISSING: "is not a number",
    Fault.NOT_POSITIVE: "must be above zero",
    Fault.TOO_LARGE: "is impossibly large",
    Fault.NOT_ROUND: "is impossible beside the other sizes (radius, perimeter and area must agree)",
    Fault.BELOW_MEAN: "is below its mean",
    Fault.ABOVE_WORST: "is above its worst value",
}
_FAULTS_NAMED = 6


@dataclass(frozen=True)
class MassTable:
    """The rows of one table.

    Attributes
    ----------
    cells : pandas.DataFrame
        The data rows as text, under unique column names.
    others : tuple of str
        The columns that are not features.
    ids : list of str
        Each row's own id, or else its number from 1.
    features : ndarray of shape (n, 30)
    faults : list of str
        Why each row cannot be scored; "" for a sound row.
    from_micrograph : ndarray of shape (n,)
        True where a row is marked as measured by MedCore.
    notices : tuple of str
    """

    cells: pd.DataFrame
    others: tuple[str, ...]
    ids: list[str]
    features: Floats
    faults: list[str]
    from_micrograph: Flags
    notices: tuple[str, ...]

    @property
    def sound(self) -> Flags:
        """True for each row without a fault."""
        return np.array([not fault for fault in self.faults])

    def column_for(self, role: str) -> str | None:
        """Return the column whose name says that it plays one of the `ROLES`."""
        return _column_for(role, self.others)

    def row_files(self, rows: Sequence[int]) -> list[bytes]:
        """Return each of the `rows` as a CSV file with the header, holding nothing of any other row."""
        header, *lines = csv.reader(io.StringIO(to_csv(self.cells.iloc[list(rows)])))
        return [csv_file([header, line]) for line in lines]

    def with_values(self, row: int, corrected: "MassTable") -> bytes:
        """Return one `corrected` row as a file that keeps this `row`'s other cells, such as its origin."""
        kept = self.cells.iloc[[row]][list(self.others)].reset_index(drop=True)
        return to_csv(kept.join(corrected.cells.reset_index(drop=True))).encode()


def read_masses(data: bytes, *, max_rows: int = MAX_ROWS) -> MassTable:
    """Read a CSV or Excel file of the 30 features.

    Raises
    ------
    InputError
        If the file as a whole cannot be used. A fault in one row is reported in `MassTable.faults`.
    """
    table = read_table(data, max_rows=max_rows)
    layout = find_layout(table.cells)
    cells = table.cells.iloc[layout.first_row :]
    check_row_count(len(cells), max_rows)
    cells = cells.set_axis(_unique_names(layout, list(cells.columns)), axis="columns")
    measured = cells.iloc[:, list(layout.columns)]
    others = tuple(name for name in cells if name not in measured)
    features = parse_numbers(measured)
    marks = cells[list(others)].apply(lambda column: column.str.lower() == Origin.MICROGRAPH.value)
    from_micrograph = marks.any(axis=1).to_numpy(bool)
    ids = _ids(cells, others, layout)
    faults = _describe_faults(measured, features, find_faults(features, from_micrograph))
    for row in np.flatnonzero(ids.str.lower().isin(_SUMMARY_IDS)):
        faults[row] = "This row summarises the others and is not a mass."
    for row in np.flatnonzero(_overflowing(cells, layout)):
        faults[row] = (
            faults[row] or "This row is longer than the others, so its values may have slipped sideways."
        )
    notices = table.notices + _notices(layout, table.cells, ids)
    return MassTable(cells, others, ids.tolist(), features, faults, from_micrograph, notices)


def template() -> bytes:
    """Return an empty CSV table with the columns that MedCore knows."""
    return csv_file([["id", "patient", "side", "site", "accession", *NAMES]])


def csv_file(rows: Sequence[Sequence[object]]) -> bytes:
    """Return `rows` as they are, as a CSV file."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def pasted_table(text: str) -> bytes:
    """Return pasted text as a table file; 30 values in a column, or in three rows of ten, become one row."""
    values = [value.rstrip(",;") for value in text.split()]
    return (
        "\t".join(values)
        if len(values) == len(NAMES) and "\n" in text.strip() and max(map(len, values)) < 25
        else text
    ).encode()


def _column_for(role: str, names: tuple[str, ...]) -> str | None:
    return next((name for name in names if re.fullmatch(ROLES[role], plain(name))), None)


def _unique_names(layout: Layout, numbers: list[int]) -> list[str]:
    names = list(layout.names)
    if layout.by_position:
        for column, name in zip(layout.columns, NAMES, strict=True):
            names[column] = name
    return [
        name
        if name and names.count(name) == 1
        else f"{name} (column {number})"
        if name
        else f"Column {number}"
        for name, number in zip(names, numbers, strict=True)
    ]


def _ids(cells: pd.DataFrame, others: tuple[str, ...], layout: Layout) -> pd.Series:
    ordinals = pd.Series(np.arange(1, len(cells) + 1), cells.index).astype("str")
    named = [name for role in ("id", "accession", "patient") if (name := _column_for(role, others))]
    leading = [
        name
        for name in cells.columns[: min(layout.columns)]
        if not any(_column_for(role, (name,)) for role in ROLES)
        and not cells[name].str.lower().isin(_DIAGNOSES).all()
        and 2 * cells[name].nunique() > len(cells)
    ]
    # A running index is an id only when there is nothing better.
    leading.sort(key=lambda name: cells[name].iloc[0] in ("0", "1"))
    if not named + leading:
        return ordinals
    ids = cells[(named + leading)[0]]
    return ids.mask(ids == "", "row " + ordinals)


def _overflowing(cells: pd.DataFrame, layout: Layout) -> Flags:
    """Find rows that push a number past the table's last column, or into a last column of text."""
    ends = [at for at, name in enumerate(layout.names) if name or (cells.iloc[:, at] != "").mean() >= 0.5]
    last = max(*ends, *layout.columns)
    if last + 1 == cells.shape[1]:
        return np.zeros(len(cells), bool)
    at_end, beyond = np.isfinite(parse_numbers(cells.iloc[:, last : last + 2])).T
    displaced = at_end & (at_end.mean() < 0.5) & (cells.iloc[:, last + 1] != "").to_numpy()
    return beyond | displaced


def _describe_faults(cells: pd.DataFrame, features: Floats, faults: NDArray[np.int8]) -> list[str]:
    reasons = [""] * len(cells)
    faulty = np.flatnonzero(faults.any(axis=1))
    names = [name[:40] for name in cells.columns]
    for row, texts in zip(faulty, cells.iloc[faulty].to_numpy(object), strict=True):
        columns = np.flatnonzero(faults[row]).tolist()
        parts = [
            _describe(names[column], column, texts[column], features[row, column], Fault(faults[row, column]))
            for column in columns[:_FAULTS_NAMED]
        ]
        more = f"; and {len(columns) - _FAULTS_NAMED} more" if len(columns) > _FAULTS_NAMED else ""
        reasons[row] = "; ".join(parts) + more + "."
    return reasons


def _describe(name: str, feature: int, text: str, value: float, fault: Fault) -> str:
    if not text:
        return f"{name} is blank"
    lost_point = value >= 100 and text.isdigit() and (fault != Fault.NOT_ROUND or LENGTH_POWER[feature] < 2)
    return f"{name} “{text[:20]}” {_CAUSES[fault]}" + (", perhaps a lost decimal point" if lost_point else "")


def _notices(layout: Layout, grid: pd.DataFrame, ids: pd.Series) -> tuple[str, ...]:
    notices = []
    if layout.by_position:
        first, last = grid.columns[layout.columns[0]], grid.columns[layout.columns[-1]]
        notices.append(
            f"The columns are not all named, so columns {first} to {last} were taken by position, in the "
            "usual order. Their geometry agrees with that."
        )
    if skipped := layout.first_row - any(layout.names):
        notices.append(f"{skipped} title line{'s' * (skipped > 1)} above the table: not read as masses.")
    if repeats := int(ids.duplicated().sum()):
        notices.append(f"Ids repeat in {repeats} row{'s' * (repeats > 1)}. Each row is scored by itself.")
    return tuple(notices)
