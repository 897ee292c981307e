"""Stored photographs as a browser or a report may have them: upright JPEGs with no metadata."""

import threading

from clinic import files
from clinic.access import Actor

FULL_SIDE = 1600  # pixels, on the longer side
_SIDES = range(32, 4097)
_decoding = threading.Semaphore(2)  # a worklist asks for many thumbnails at once


def show(actor: Actor, file_id: str, max_side: int = FULL_SIDE) -> bytes:
    with _decoding:
        return without_metadata(files.read(actor, file_id).data, min(max(max_side, _SIDES[0]), _SIDES[-1]))


def without_metadata(data: bytes, max_side: int) -> bytes:
    from medcore.intake.image import display_jpeg, read_image  # OpenCV would delay the sign-in page

    return display_jpeg(read_image(data, min_side=max_side * 5 // 8).pixels, max_side)
