"""The picture and the tags of a DICOM file."""

import io
from typing import Literal

import numpy as np
import pydicom
from PIL import Image
from pydicom.pixels import apply_color_lut, get_decoder
from pydicom.uid import DeflatedExplicitVRLittleEndian

from medcore.errors import InputError
from medcore.intake.limits import MAX_PIXELS, too_many_pixels
from medcore.intake.tags import ImageTags, tag_date, tag_text

_EYES: dict[str, Literal["OD", "OS"]] = {"R": "OD", "L": "OS"}
_OTHER_FORMAT = "Export it from the camera as uncompressed DICOM, or as a JPEG."


def read_dicom(data: bytes) -> tuple[Image.Image, ImageTags]:
    """Return the 8-bit picture in a single-frame DICOM file, and its tags."""
    # pydicom inflates such a file whole, before its size can be checked.
    if DeflatedExplicitVRLittleEndian.encode() in data[:1024]:
        raise InputError(f"This DICOM file is deflated, which cannot be read. {_OTHER_FORMAT}")
    dataset = pydicom.dcmread(io.BytesIO(data))
    _check_readable(dataset)
    samples, bits = dataset.pixel_array, dataset.BitsStored
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        samples = apply_color_lut(samples, dataset)
        bits = 8 * samples.itemsize
    pixels = (samples >> max(bits - 8, 0)).astype(np.uint8)
    image = Image.fromarray(255 - pixels if dataset.PhotometricInterpretation == "MONOCHROME1" else pixels)
    image.info["icc_profile"] = dataset.get("ICCProfile")
    return image, _tags(dataset)


def _check_readable(dataset: pydicom.Dataset) -> None:
    if "PixelData" not in dataset:
        raise InputError("This DICOM file holds no picture, or is cut short. Export the photograph again.")
    if int(dataset.get("NumberOfFrames") or 1) > 1:
        raise InputError("This DICOM file holds several frames. Export the one photograph on its own.")
    if dataset.Rows * dataset.Columns > MAX_PIXELS:
        raise too_many_pixels()
    syntax = dataset.file_meta.TransferSyntaxUID
    if not get_decoder(syntax).is_available:
        raise InputError(f"This DICOM file's compression ({syntax.name}) cannot be read. {_OTHER_FORMAT}")


def _tags(dataset: pydicom.Dataset) -> ImageTags:
    name = dataset.get("PatientName")
    days = (tag_date(dataset.get(key)) for key in ("AcquisitionDateTime", "ContentDate", "StudyDate"))
    return ImageTags(
        patient_id=tag_text(dataset.get("PatientID")),
        patient_name=tag_text(name.given_name, name.middle_name, name.family_name) if name else "",
        birth_date=tag_date(dataset.get("PatientBirthDate")),
        taken_on=next(filter(None, days), None),
        eye=_EYES.get(tag_text(dataset.get("ImageLaterality") or dataset.get("Laterality")).upper()),
        camera=tag_text(dataset.get("Manufacturer"), dataset.get("ManufacturerModelName")),
    )
