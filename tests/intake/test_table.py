import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medcore.errors import InputError
from medcore.intake.table import parse_numbers, read_table
from tests.intake.oversized import edited, workbook

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " "])
def test_text_keeps_its_cells_and_row_numbers(encoding, separator):
    text = 'id,a,b\r\n\r\n007,1.5,2\r\n"ñ é",3,4\r\n'.replace(",", separator)
    cells = read_table(text.encode(encoding)).cells
    assert cells.T.to_dict("list") == {1: ["id", "a", "b"], 3: ["007", "1.5", "2"], 4: ["ñ é", "3", "4"]}


def test_a_workbooks_largest_sheet_is_read_and_named():
    table = read_table(workbook(Notes={"A1": "x"}, Data={"B3": "007", "C3": 7, "D3": 0.25}))
    assert table.cells.to_dict() == {2: {3: "007"}, 3: {3: "7"}, 4: {3: "0.25"}}
    assert "Data" in table.notices[0]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,095", "0,5", "1.234,5", "1.001"], [1.095, 0.5, 1234.5, 1001]),
        (["1,095", "0.5", "1,234.5", "1.001"], [1095, 0.5, 1234.5, 1.001]),
        (["1,095", "0.5", "0.25", "0,5"], [np.nan, 0.5, 0.25, 0.5]),
        (["−2", "1 001", "１２", "1E-3"], [-2, 1001, 12, 0.001]),
        (["", "nan", "inf", "1e999", "1_0", "1,2,3"], [np.nan] * 6),
    ],
)
def test_numbers_follow_the_tables_decimal_mark(cells, expected):
    np.testing.assert_array_equal(parse_numbers(pd.DataFrame([cells]))[0], expected)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (workbook(Empty={}), "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not a table"),
        (workbook(Data={"A1": 1})[:900], "damaged"),
        (b'a,b\n1,2\n"3,4\n5,6\n', "Line 3 has an unmatched quotation mark"),
        (b"1," * 600, "columns"),
        (workbook(Data={"A1": 1, "XFD1048576": 1}), "stray cells"),
        (b"1,2\n" * 200, "more than 100 rows"),
        (b'"a",2\n' * 200, "more than 100 rows"),
        (workbook(Data={f"A{row}": row for row in range(1, 201)}), "more than 100 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data, max_rows=100)


def test_formatted_but_empty_cells_do_not_count_against_a_workbook():
    data = edited(workbook(Data={"A1": 1, "B2": "ż"}), rb'ref="A1:B2"', b'ref="A1:XFD1048576"')
    assert read_table(data).cells.to_numpy().tolist() == [["1", ""], ["", "ż"]]


def test_rows_keep_their_cells_across_the_batches_that_they_are_packed_in():
    rows = [[str(row)] * (1 + row % 3) for row in range(1, 1201)]
    cells = read_table("\n".join(map(";".join, rows)).encode()).cells
    assert cells.to_numpy().tolist() == [row + [""] * (3 - len(row)) for row in rows]


def test_lines_inside_a_quoted_cell_do_not_count_as_rows():
    assert len(read_table(b'1,2,"' + b"note1\n" * 200 + b'"\n', max_rows=1).cells) == 1


@seeded
@given(
    st.lists(st.text("aZ0ż中 ,;|\t\n\"'=", max_size=6), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_beside_numbers_comes_back_in_its_own_cell(texts, separator, ending, encoding):
    rows = [[re.sub(" *\n *", "\n", f"x{text}x"), "1.5", "2", "3", "4", "5"] for text in texts]
    csv.writer(file := io.StringIO(), delimiter=separator, lineterminator=ending).writerows(rows)
    assert read_table(file.getvalue().encode(encoding)).cells.to_numpy().tolist() == rows


@seeded
@given(st.lists(st.integers(-(10**9), 10**9), max_size=8), st.sampled_from([".,", ",."]), st.booleans())
def test_numbers_survive_either_decimal_mark_and_any_grouping(thousandths, marks, grouped):
    values = [0.25, *(each / 1000 for each in thousandths)]
    local = str.maketrans(".,", marks)
    cells = [format(value, ",.10g" if grouped else ".10g").translate(local) for value in values]
    assert parse_numbers(pd.DataFrame([cells]))[0].tolist() == values


@seeded
@given(st.binary(max_size=40) | st.text('1.,;"\r\n\t é', max_size=40).map(str.encode))
def test_any_bytes_give_a_grid_of_stripped_text_or_a_plain_refusal(data):
    try:
        cells = read_table(data).cells
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert all(cell == cell.strip(" \t\n") for cell in cells.to_numpy().ravel())
        assert not np.isinf(parse_numbers(cells)).any()


@settings(seeded, max_examples=15)
@given(st.floats(0.01, 0.99), st.binary(min_size=1, max_size=4))
def test_a_corrupted_workbook_is_read_whole_or_plainly_refused(place, noise):
    data = edited(workbook(Data={"A1": "id", "B1": 0.25}), rb"\d{4}-[\d-]+T[\d:]+Z", b"2020-01-01T00:00:00Z")
    start = int(place * len(data))
    try:
        cells = read_table(data[:start] + noise + data[start + len(noise) :]).cells
    except InputError as error:
        assert "damaged" in str(error) or "empty" in str(error)
    else:
        assert cells.to_numpy().tolist() == [["id", "0.25"]]
