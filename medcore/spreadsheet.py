"""Tables written so that a spreadsheet program shows users' text and never runs it."""

import io

import pandas as pd

_FORMULA_START = r"^(?=\s*[=+\-@]|[\t\r])(?![+-]?\d+(?:\.\d+)?$)"


def to_csv(table: pd.DataFrame, *, header: bool = True) -> str:
    """Return `table` as CSV text, with an apostrophe before any text that would be read as a formula."""
    inert = table.copy(deep=False)
    for name in table.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]):
        text = table[name].astype("string")
        suspects = text.str.lstrip().str[:1].isin(list("=+-@")) | text.str[:1].isin(["\t", "\r"])
        if suspects.any():
            inert[name] = text.mask(suspects, text[suspects].str.replace(_FORMULA_START, "'", regex=True))
    return inert.to_csv(index=False, header=header, lineterminator="\n")


def to_excel(table: pd.DataFrame) -> bytes:
    """Return `table` as an .xlsx workbook whose text cells are never formulas or links."""
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="xlsxwriter", engine_kwargs={"options": options}) as writer:
        table.to_excel(writer, index=False, freeze_panes=(1, 0))
    return buffer.getvalue()
