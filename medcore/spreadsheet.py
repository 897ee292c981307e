"""Tables written so that a spreadsheet program shows users' text and never runs it."""

import io
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def inert(text: str) -> str:
    """Return `text`, behind an apostrophe if a spreadsheet would read it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def to_csv(table: "pd.DataFrame", *, header: bool = True) -> str:
    """Return `table` as CSV text with no live formula."""
    safe = table.copy(deep=False)
    for name in table.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]):
        text = table[name].astype("string")
        suspects = text.str.match(_FORMULA.pattern, na=False)
        if suspects.any():
            safe[name] = text.mask(suspects, text[suspects].map(inert))
    # With CRLF the writer quotes a cell that holds either character, so none can start a row of its own.
    return safe.to_csv(index=False, header=header, lineterminator="\r\n")


def to_excel(table: "pd.DataFrame") -> bytes:
    """Return `table` as an .xlsx workbook whose text cells are never formulas or links."""
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.add_write_handler(str, xlsxwriter.worksheet.Worksheet.write_string)
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(table.columns), 14)
        sheet.write_row(0, 0, table.columns)
        cells = table.astype(object).where(table.notna(), None)
        for number, row in enumerate(cells.itertuples(index=False), start=1):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()
