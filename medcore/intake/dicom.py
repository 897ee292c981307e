"""The picture and the tags of a DICOM file."""

import io
from itertools import islice
from typing import Literal

import pydicom
from PIL import ExifTags, Image, ImageFile
from pydicom import uid
from pydicom.encaps import generate_frames
from pydicom.filereader import read_dataset, read_preamble
from pydicom.pixels import apply_color_lut, get_decoder

from medcore.errors import InputError
from medcore.intake.depth import to_8_bits
from medcore.intake.limits import MAX_PIXELS, too_many_pixels
from medcore.intake.tags import ImageTags, tag_date, tag_text

_EYES: dict[str, Literal["OD", "OS"]] = {"R": "OD", "L": "OS"}
_LOSSLESS_JPEG = (uid.JPEGLossless, uid.JPEGLosslessSV1)
_JPEG_COLOURS = ("RGB", "YBR_FULL", "YBR_FULL_422", "MONOCHROME2")
# pydicom hands over any other colour model unconverted, as if it were RGB.
_COLOURS = (*_JPEG_COLOURS, "YBR_ICT", "YBR_RCT", "MONOCHROME1", "PALETTE COLOR")
_SEVERAL_FRAMES = "This DICOM file holds several frames. Export the one photograph on its own."


def read_dicom(data: bytes) -> tuple[Image.Image, ImageTags]:
    """Return the 8-bit picture in a single-frame DICOM file, and its tags."""
    syntax = _transfer_syntax(data)
    if syntax == uid.DeflatedExplicitVRLittleEndian:  # pydicom would inflate it whole, whatever its size
        raise _unreadable("deflate compression")
    dataset = pydicom.dcmread(io.BytesIO(data))
    _check_readable(dataset)
    is_8_bit_jpeg = syntax in uid.JPEGTransferSyntaxes and dataset.BitsStored == 8
    if is_8_bit_jpeg and dataset.PhotometricInterpretation in _JPEG_COLOURS:
        image = _from_jpeg(dataset, lossless=syntax in _LOSSLESS_JPEG)
    else:
        image = _from_samples(dataset, syntax)
    image.info["icc_profile"] = dataset.get("ICCProfile")
    return image, _tags(dataset)


def _transfer_syntax(data: bytes) -> uid.UID:
    read_preamble(file := io.BytesIO(data), force=False)
    header = read_dataset(file, False, True, stop_when=lambda tag, *_: tag.group != 2)
    return header.TransferSyntaxUID


def _check_readable(dataset: pydicom.Dataset) -> None:
    if "PixelData" not in dataset:
        raise InputError("This DICOM file holds no picture, or is cut short. Export the photograph again.")
    if int(dataset.get("NumberOfFrames") or 1) > 1:
        raise InputError(_SEVERAL_FRAMES)
    if dataset.Rows * dataset.Columns > MAX_PIXELS:
        raise too_many_pixels()
    if dataset.PhotometricInterpretation not in _COLOURS or dataset.BitsAllocated not in (8, 16):
        raise _unreadable("colour model or bit depth")


def _from_jpeg(dataset: pydicom.Dataset, *, lossless: bool) -> Image.Image:
    """Use Pillow directly: pydicom offers it no lossless JPEG, and converts Adobe's YCbCr to RGB twice."""
    image = _opened_frame(dataset, "JPEG")
    image.getexif().pop(ExifTags.Base.Orientation, None)  # DICOM's rows and columns are already upright
    colours = dataset.PhotometricInterpretation
    # A lossy stream's own markers outrank the header, as in pydicom. Without any, Pillow would assume YCbCr.
    is_unmarked_rgb = colours == "RGB" and not {"jfif", "adobe_transform"} & set(image.info)
    if image.mode == "RGB" and (lossless or is_unmarked_rgb):
        image.tile = [image.tile[0]._replace(args=("RGB", "RGB"))]  # the samples as they are stored
    if not lossless:
        return image
    return Image.merge("YCbCr" if colours.startswith("YBR") else image.mode, image.split())


def _from_samples(dataset: pydicom.Dataset, syntax: uid.UID) -> Image.Image:
    if not _has_decoder(syntax):
        raise _unreadable(f"{dataset.BitsStored}-bit compression ({syntax.name})")
    if syntax in uid.JPEG2000TransferSyntaxes:
        _opened_frame(dataset, "JPEG2000")
    elif syntax.is_encapsulated:
        _only_frame(dataset)
    samples, bits = dataset.pixel_array, dataset.BitsStored
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        samples = apply_color_lut(samples, dataset)
        bits = 8 * samples.itemsize
    pixels = to_8_bits(samples, bits)
    return Image.fromarray(255 - pixels if dataset.PhotometricInterpretation == "MONOCHROME1" else pixels)


def _has_decoder(syntax: uid.UID) -> bool:
    try:  # pydicom counts Pillow as a decoder of 12-bit JPEG, which it is not
        return get_decoder(syntax).is_available and syntax != uid.JPEGExtended12Bit
    except NotImplementedError:
        return False


def _only_frame(dataset: pydicom.Dataset) -> bytes:
    frame, *others = islice(generate_frames(dataset.PixelData, number_of_frames=1), 2)
    if others:
        raise InputError(_SEVERAL_FRAMES)
    return frame


def _opened_frame(dataset: pydicom.Dataset, kind: str) -> ImageFile.ImageFile:
    """Open without decoding. A decoder goes by the stream's own size, which the header may understate."""
    image = Image.open(io.BytesIO(_only_frame(dataset)), formats=[kind])
    if image.size != (dataset.Columns, dataset.Rows):
        raise InputError(
            "This DICOM file is damaged: its picture is not the size that it states. Export it again."
        )
    return image


def _unreadable(what: str) -> InputError:
    return InputError(
        f"This DICOM file's {what} cannot be read. "
        "Export it from the camera as uncompressed RGB DICOM, or as a JPEG."
    )


def _tags(dataset: pydicom.Dataset) -> ImageTags:
    name = dataset.get("PatientName")
    keys = ("AcquisitionDateTime", "AcquisitionDate", "ContentDate", "StudyDate")
    return ImageTags(
        patient_id=tag_text(dataset.get("PatientID")),
        patient_name=tag_text(name.given_name, name.middle_name, name.family_name) if name else "",
        birth_date=tag_date(dataset.get("PatientBirthDate")),
        taken_on=next(filter(None, (tag_date(dataset.get(key)) for key in keys)), None),
        eye=_EYES.get(tag_text(dataset.get("ImageLaterality") or dataset.get("Laterality")).upper()),
        camera=tag_text(dataset.get("Manufacturer"), dataset.get("ManufacturerModelName")),
    )
