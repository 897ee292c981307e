import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from medcore.errors import InputError
from medcore.intake.table import parse_numbers, read_table


def workbook(**sheets):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for place, value in cells.items():
                sheet.write(place, value)
    return file.getvalue()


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
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data, max_rows=100)
