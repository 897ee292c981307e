"""Where a grid of cells keeps its header and the 30 features, or why it is not such a table."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from medcore.errors import InputError
from medcore.fna.arrays import Floats
from medcore.fna.features import CHARACTERISTICS, COUNT, NAMES, Fault, find_faults, parse_name, plain
from medcore.intake.table import parse_numbers

_TOP_ROWS = 60  # searched for the header
_SAMPLE_ROWS = 200  # spread over the table, to judge it as a whole
_TEMPLATE = "Compare it with the template, which has the 30 columns."
_NOT_A_FEATURE = "id|idnumber|diagnosis|class|label|target|outcome|time|age|tumou?rsize|patient.*"

Meaning = tuple[int, int | None]  # a characteristic and, if the name gives it, a statistic


@dataclass(frozen=True)
class Layout:
    """Positions in the grid, from 0: the first data row, and the column of each of the 30 features.

    `names` has one entry a column, "" where there is no header.
    """

    first_row: int
    names: tuple[str, ...]
    columns: tuple[int, ...]
    by_position: bool


def find_layout(cells: pd.DataFrame) -> Layout:
    """Match columns by name, or else by position when no name objects and the geometry agrees.

    Raises
    ------
    InputError
        If features are missing, repeated, shifted or rescaled, or the table is a look-alike.
    """
    first_row, names = _find_header(cells.iloc[:_TOP_ROWS])
    body = cells.iloc[first_row:]
    if body.empty:
        raise InputError("The table has a header but no rows. Add one row for each mass.")
    sample = body.iloc[:: -(-len(body) // _SAMPLE_ROWS)]
    numbers = parse_numbers(sample)
    meanings = _meanings(names)
    named = _named_columns(meanings)
    by_position = len(named) < COUNT
    if by_position:
        columns = _columns_by_position(names, meanings, named, numbers)
    else:
        columns = tuple(named[feature] for feature in range(COUNT))
        _refuse_if_misnamed(numbers, columns)
    _refuse_if_prognostic(names, columns, sample, numbers)
    return Layout(first_row, names, columns, by_position)


def _find_header(top: pd.DataFrame) -> tuple[int, tuple[str, ...]]:
    rows, numbers = top.to_numpy(object), parse_numbers(top)
    filled, numeric = (rows != "").sum(axis=1), np.isfinite(numbers).sum(axis=1)
    wide = 2 * filled >= min(filled.max(), COUNT)
    counting = [
        n > 3 and (np.diff(row[np.isfinite(row)]) == 1).all() for row, n in zip(numbers, numeric, strict=True)
    ]
    data = np.flatnonzero(wide & (2 * numeric > filled) & ~np.array(counting))
    above = range(data[0] if len(data) else len(rows))
    # A header's cells differ from one another, unlike a row of "NA" or of units.
    headers = [i for i in above if wide[i] and len(set(rows[i])) >= min(filled[i] / 2, len(CHARACTERISTICS))]
    if not headers:
        return int(wide.argmax()), ("",) * top.shape[1]
    header = max(headers, key=lambda i: sum(parse_name(cell) is not None for cell in rows[i]))
    return header + 1, tuple(rows[header])


def _meanings(names: tuple[str, ...]) -> dict[int, Meaning]:
    parsed = {column: found for column, name in enumerate(names) if (found := parse_name(name))}
    qualifiers = Counter(qualifier for _, qualifier in parsed.values())
    # radius1, radius2, radius3 are statistics; radius, radius.1, radius.2 only tell repeats apart.
    implied: dict[int | str, int] = {0: 0, 1: 1, 2: 2}
    if qualifiers["3"] and set(qualifiers) <= {"1", "2", "3"}:
        implied |= {"1": 0, "2": 1, "3": 2}
    if qualifiers[1] and qualifiers[2] and not qualifiers[0]:
        implied[""] = 0
    return {column: (name, implied.get(qualifier)) for column, (name, qualifier) in parsed.items()}


def _named_columns(meanings: dict[int, Meaning]) -> dict[int, int]:
    named: dict[int, int] = {}
    for column, (characteristic, statistic) in meanings.items():
        if statistic is not None:
            feature = statistic * len(CHARACTERISTICS) + characteristic
            if named.setdefault(feature, column) != column:
                raise InputError(f"Two columns are both {NAMES[feature]}. Remove or rename one of them.")
    return named


def _columns_by_position(
    names: tuple[str, ...], meanings: dict[int, Meaning], named: dict[int, int], numbers: Floats
) -> tuple[int, ...]:
    runs = _plausible_runs(numbers)
    if len(runs) > 1:
        raise InputError(
            "The table holds the 30 features more than once. Keep one set, and name its columns."
        )
    if not runs:
        raise _why_no_features(named, meanings, numbers)
    for column, name in enumerate(names):
        statistic, characteristic = divmod(column - runs[0], len(CHARACTERISTICS))
        inside = 0 <= column - runs[0] < COUNT
        if column in meanings:
            agrees = inside and meanings[column] in ((characteristic, statistic), (characteristic, None))
        else:
            agrees = not (inside and re.fullmatch(_NOT_A_FEATURE, plain(name)))
        if not agrees:
            raise InputError(
                f"The header does not match the values: “{name[:40]}” stands where the values look like "
                f"{NAMES[column - runs[0]] if inside else 'something else'}. "
                "The names may be shifted by a column. Correct the header."
            )
    return tuple(range(runs[0], runs[0] + COUNT))


def _plausible_runs(numbers: Floats) -> list[int]:
    """Return each column at which 30 columns start that are possible in at least half of the full rows."""
    runs = []
    for start in range(numbers.shape[1] - COUNT + 1):
        faults = find_faults(numbers[:, start : start + COUNT])
        missing = faults == Fault.MISSING
        full = missing.sum(axis=1) <= 3
        possible = full & ~(faults > Fault.MISSING).any(axis=1)
        if (
            possible.any()
            and 2 * possible.sum() >= full.sum()
            and not (len(numbers) > 2 and missing.all(axis=0).any())
        ):
            runs.append(start)
    return runs


def _why_no_features(named: dict[int, int], meanings: dict[int, Meaning], numbers: Floats) -> InputError:
    measured = numbers[:, 2 * np.isfinite(numbers).sum(axis=0) >= len(numbers)]
    grades = (np.isin(measured, np.arange(1, 11)) | np.isnan(measured)).all(axis=0)
    if grades.sum() >= 9 and measured.shape[1] < 14:
        return InputError(
            "This is the nine-grade Wisconsin table (scores from 1 to 10, given by eye), which is another "
            "instrument. Bring the 30 measured nuclear features."
        )
    if len(named) == len(meanings) > 0 and (len(named) > 10 or measured.shape[1] < COUNT):
        missing = [NAMES[feature] for feature in range(COUNT) if feature not in named]
        return InputError(f"{len(missing)} of the 30 features are missing: {', '.join(missing)}. {_TEMPLATE}")
    if measured.shape[1] < COUNT:
        return InputError(
            f"The table has {measured.shape[1]} numeric columns, so at least {COUNT - measured.shape[1]} "
            f"of the 30 features are missing. {_TEMPLATE}"
        )
    return _rescaled(measured) or InputError(
        "The columns cannot be matched by name, and their values do not fit the usual order: radius, "
        f"perimeter and area disagree, or a worst value is below its mean. {_TEMPLATE}"
    )


def _rescaled(values: Floats) -> InputError | None:
    if (values < 0).mean() > 0.1:
        how = "standardised (many are negative)"
    elif ((values >= 0) & (values <= 1)).mean() > 0.9:
        how = "rescaled to between 0 and 1"
    else:
        return None
    return InputError(f"The values look already {how}. Bring the original measurements.")


def _refuse_if_misnamed(numbers: Floats, columns: tuple[int, ...]) -> None:
    """Refuse named columns in which no row is sound, where the cause lies in the table as a whole."""
    features = numbers[:, columns]
    faults = find_faults(features)
    if not faults.any(axis=1).all():
        return
    if any(columns != tuple(range(start, start + COUNT)) for start in _plausible_runs(numbers)):
        raise InputError(
            "The header does not match the values, which fit the usual order and not their names. "
            "The names may be shifted by a column. Correct the header."
        )
    if error := _rescaled(features):
        raise error
    if len(features) >= 5 and (faults == Fault.NOT_ROUND).any(axis=1).mean() > 0.9:
        raise InputError(
            "Radius, perimeter and area disagree throughout: the columns were rescaled, mislabelled or "
            "given in different units. Bring the original measurements."
        )


def _refuse_if_prognostic(
    names: tuple[str, ...], columns: tuple[int, ...], sample: pd.DataFrame, numbers: Floats
) -> None:
    others = {column: plain(name) for column, name in enumerate(names) if column not in columns}

    def has(pattern: str) -> bool:
        return any(re.search(pattern, name) for name in others.values())

    def is_outcome(column: int) -> bool:
        values = {plain(value) for value in sample.iloc[:, column]} - {""}
        lone_n = values == {"n"} and bool(re.fullmatch("|outcome|status|class|.?[0-9]+", others[column]))
        return (
            values == {"n", "r"} or lone_n or any(re.fullmatch("(no|non)?recur.*", each) for each in values)
        )

    def is_count(column: int) -> bool:
        values = numbers[:, column] if column in others else np.empty(0)
        return bool(np.isfinite(values).any() and not (values % 1 > 0).any())

    # Without names or an outcome: months of follow-up come first, tumour size and nodes last.
    size, nodes = max(columns) + 1, max(columns) + 2
    follow_up = is_count(min(columns) - 1) and is_count(nodes) and (numbers[:, size] > 0).all()
    unnamed = follow_up and re.fullmatch("|.{0,9}[0-9]+", others[size])
    timed = any(name == "time" and is_count(column) for column, name in others.items())
    by_name = has("lymph|nodes") and has("tumou?rsize|tsize") and (timed or has("outcome|recur"))
    if unnamed or by_name or (timed and has("^outcome$")) or any(map(is_outcome, others)):
        raise InputError(
            "This is the Wisconsin prognostic table (recurrence, follow-up time, tumour size, nodes): every "
            "row is a known cancer, and N does not mean benign. Bring a diagnostic table."
        )
