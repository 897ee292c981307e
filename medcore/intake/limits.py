"""The largest photograph and the largest table that are accepted."""

from medcore.errors import InputError

MAX_BYTES = 100_000_000  # an uncompressed 16-bit TIFF of 16 megapixels fits
MAX_PIXELS = 64_000_000  # the 48 and 50 megapixel modes of phones fit

MAX_ROWS = 120_000
MAX_COLUMNS = 500
MAX_CELLS = 6_000_000
HEADING_ROWS = 50  # titles and headers do not count against a row limit


def check_bytes(count: int) -> None:
    """Refuse a photograph's file that is empty or over `MAX_BYTES`."""
    if not count:
        raise InputError("The file is empty. Export the photograph again.")
    if count > MAX_BYTES:
        raise InputError(f"The file is over the limit of {MAX_BYTES // 10**6} MB. Export it as a JPEG.")


def too_many_pixels() -> InputError:
    """Return the refusal for a photograph over `MAX_PIXELS`."""
    return InputError(
        f"The photograph is over the limit of {MAX_PIXELS // 10**6} megapixels. Export it at a smaller size."
    )


def check_table_bytes(count: int) -> None:
    """Refuse a table's file that is over `MAX_BYTES`."""
    if count > MAX_BYTES:
        raise InputError(f"The file is larger than {MAX_BYTES // 10**6} MB. Split it into smaller tables.")


def check_row_count(count: int, max_rows: int) -> None:
    """Refuse a table of `count` rows if that is more than `max_rows`."""
    if count > max_rows:
        raise InputError(f"The table has more than {max_rows:,} rows. Split it into smaller tables.")


def check_extent(rows: int, columns: int) -> None:
    """Refuse a grid that is over `MAX_COLUMNS` or `MAX_CELLS`."""
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise too_many_cells()


def too_many_cells() -> InputError:
    """Return the refusal for a table over `MAX_COLUMNS` or `MAX_CELLS`."""
    return InputError(
        f"The table has more than {MAX_COLUMNS} columns or {MAX_CELLS:,} cells. "
        "Remove the columns and stray cells that are not needed, or split it."
    )
