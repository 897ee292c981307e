"""From an upload to the cropped, metadata-free copy that is measured and shown."""

import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import PureWindowsPath

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from clinic import files
from clinic.access import Actor
from clinic.records import Json, StoredFile, Upload
from medcore.cosmesis.marking import Marking
from medcore.cosmesis.photo import propose
from medcore.cosmesis.photo.phantom import example as drawn_example
from medcore.cosmesis.visit import FRONTAL_VIEWS, GRADED_VIEW, View
from medcore.errors import InputError
from medcore.intake.image import ImageTags, Photo, read_image

WHOLE = (0.0, 0.0, 1.0, 1.0)  # a crop is left, top, right and bottom, as fractions
WORKING_SIDE = 1600  # pixels on the longer side; about 0.4 mm a pixel
DECODED_SIDE = 1200  # pixels kept on the shorter side until the crop is known
MIN_SIDE = 240  # pixels; about 2 mm a pixel


@dataclass(frozen=True)
class Prepared:
    """One view, ready to store. `files` is by slot, with None for a slot to empty."""

    view: View
    files: dict[str, Upload | None]
    marking: Marking | None
    details: Json  # what the file's tags and the detection said


def original_slot(view: View) -> str:
    return f"{view} original"


def decode(upload: Upload) -> Photo:
    try:
        photo = read_image(upload.data, min_side=DECODED_SIDE)
        _check_size(photo.size)
    except InputError as error:
        raise InputError(f"{upload.name}: {error}") from None
    return photo


def prepare(
    upload: Upload, photo: Photo, view: View, crop: Sequence[float] = WHOLE, *, consent: bool
) -> Prepared:
    """Crop a photograph and propose its landmarks. The upload itself is kept only if nothing was cropped."""
    if not consent:
        raise InputError("A photograph is stored only with the patient's consent. Record it first.")
    left, top, right, bottom = crop
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise InputError("The crop must be left, top, right and bottom, as fractions from 0 to 1.")
    image = Image.fromarray(photo.pixels)
    image = image.crop(tuple(np.multiply(crop, image.size * 2).tolist()))
    _check_size(image.size)
    image.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.HAMMING)
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=95, subsampling=0)  # full chroma, since colour is measured on it
    copy = Upload(f"{PureWindowsPath(upload.name).stem}.jpg", buffer.getvalue(), private=True)
    original = replace(upload, private=True) if tuple(crop) == WHOLE else None

    tags = photo.tags
    details: Json = {
        "patient": tags.patient_id,
        "name": tags.patient_name,
        "taken_on": str(tags.taken_on or ""),
    }
    marking = None
    if view in FRONTAL_VIEWS:
        proposal = propose(np.asarray(image))
        marking = Marking(image.size, proposal.landmarks if proposal.sure else None)
        details |= {"notes": proposal.notes, "guess": proposal.landmarks and asdict(proposal.landmarks)}
    return Prepared(view, {view: copy, original_slot(view): original}, marking, details)


def example() -> Prepared:
    """Return the drawn torso, with its landmarks proposed as for any photograph and its scar traced."""
    drawn = drawn_example()
    photo = Photo(drawn.image, drawn.image.shape[1::-1], ImageTags())
    prepared = prepare(Upload("Drawn example", b""), photo, GRADED_VIEW, consent=True)
    marking = prepared.marking and replace(prepared.marking, scar=drawn.scar)
    files = {str(GRADED_VIEW): prepared.files[GRADED_VIEW]}
    return replace(
        prepared, files=files, marking=marking, details=prepared.details | {"treated": drawn.treated}
    )


def pixels(actor: Actor, file: StoredFile) -> NDArray[np.uint8]:
    return read_image(files.read(actor, file.id).data).pixels


def _check_size(size: tuple[int, int]) -> None:
    if min(size) < MIN_SIDE:
        raise InputError(f"The photograph is under {MIN_SIDE} pixels across. Use a larger one, or crop less.")
