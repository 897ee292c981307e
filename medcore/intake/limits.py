"""The largest photograph that is accepted."""

from medcore.errors import InputError

MAX_BYTES = 100_000_000  # an uncompressed 16-bit TIFF of 16 megapixels fits
MAX_PIXELS = 64_000_000  # the 48 and 50 megapixel modes of phones fit


def check_bytes(count: int) -> None:
    """Refuse a file that is empty or over `MAX_BYTES`."""
    if not count:
        raise InputError("The file is empty. Export the photograph again.")
    if count > MAX_BYTES:
        raise InputError(f"The file is over the limit of {MAX_BYTES // 10**6} MB. Export it as a JPEG.")


def too_many_pixels() -> InputError:
    """Return the refusal for a photograph over `MAX_PIXELS`."""
    return InputError(
        f"The photograph is over the limit of {MAX_PIXELS // 10**6} megapixels. Export it at a smaller size."
    )
