"""Text cells to numbers, however a locale writes them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"


def parse_numbers(cells: pd.DataFrame) -> NDArray[np.float64]:
    """Return text `cells` as floats of the same shape, with NaN for all that is not a finite number.

    Decimal points and decimal commas both work. Whether "1,095" or "1.095" holds a thousands separator
    is settled by the other cells; if they use both decimal marks, such a cell in the rarer one is NaN.
    """
    if cells.empty:
        return np.empty(cells.shape)
    text = pd.concat([column for _, column in cells.items()], ignore_index=True).astype("str")
    if text.str.contains(",", regex=False).any():
        text = _with_decimal_points(text)
    numeric = text.str.fullmatch(NUMBER)
    if (unusual := ~numeric & (text != "")).any():
        tidied = text[unusual].str.normalize("NFKC").str.replace("−", "-")
        text[unusual] = tidied.str.replace(r"^(-?\d{1,3})[ '’](\d{3}(?:\.\d*)?)$", r"\1\2", regex=True)
        numeric[unusual] = text[unusual].str.fullmatch(NUMBER)
    values = text.where(numeric).astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan).reshape(cells.shape, order="F")


def _with_decimal_points(text: pd.Series) -> pd.Series:
    grouped = {mark: text.str.fullmatch(rf"-?[1-9]\d{{0,2}}[{mark}]\d{{3}}") for mark in ".,"}
    votes = {mark: (text.str.contains(rf"\d[{mark}]\d+$") & ~grouped[mark]).sum() for mark in ".,"}
    decimal, other = ".," if (votes["."], grouped["."].any()) > (votes[","], False) else ",."
    thousands = text.str.fullmatch(rf"-?[1-9]\d{{0,2}}(?:[{other}]\d{{3}})+(?:[{decimal}]\d*)?")
    text = text.mask(thousands, text[thousands].str.replace(other, "", regex=False))
    if votes[other]:
        text = text.mask(grouped[other], "")
    return text.str.replace(",", ".", regex=False)
