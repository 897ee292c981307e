"""A file's bytes to a validated, upright sRGB photograph."""

import io
import re
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from medcore.errors import InputError
from medcore.intake.depth import to_8_bits
from medcore.intake.limits import MAX_BYTES, MAX_PIXELS, check_bytes, too_many_pixels
from medcore.intake.tags import ImageTags, tag_date, tag_text

__all__ = [
    "MAX_BYTES",
    "MAX_PIXELS",
    "SUFFIXES",
    "ImageTags",
    "Photo",
    "display_jpeg",
    "is_dicom",
    "read_bytes",
    "read_image",
    "read_image_file",
]

SUFFIXES = ("jpg", "jpeg", "jfif", "png", "tif", "tiff", "bmp", "webp", "heic", "heif", "dcm", "dicom")
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
_HEIF_BRANDS = (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1", b"ftypmsf1")
_QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations that swap width and height
_PNG_DEPTH_OFFSET = 24  # bytes; the bit depth's place in a PNG header
_LOSSLESS_JPEG = re.compile(rb"\xff\xc3\x00[\x0b\x11\x14]\x08")  # its frame header, with 1, 3 or 4 channels
_DAMAGED = "The file is damaged or cut short. Export or copy the photograph again."


@dataclass(frozen=True, eq=False)
class Photo:
    """A decoded photograph.

    Attributes
    ----------
    pixels : (H, W, 3) ndarray of uint8
        Upright sRGB, possibly reduced. A greyscale file has three equal channels.
    size : (int, int)
        Width and height of the upright photograph before any reduction.
    tags : ImageTags
        What the file says about patient, date, eye and camera.
    """

    pixels: NDArray[np.uint8]
    size: tuple[int, int]
    tags: ImageTags


def read_image(data: bytes, *, min_side: int | None = None) -> Photo:
    """Decode a JPEG, PNG, TIFF, BMP, WebP, HEIC or DICOM file, whatever its name.

    Parameters
    ----------
    data : bytes
        The file's contents.
    min_side : int, optional
        Reduce by 2, 4 or 8 while the shorter side keeps at least this many pixels.
        A JPEG is reduced inside the decoder, which saves time and memory.

    Raises
    ------
    InputError
        If the file is not a photograph, is damaged, or is over `MAX_BYTES` or `MAX_PIXELS`.
    """
    check_bytes(len(data))
    try:
        image, tags = _open(data)
        return _decode(image, data, tags, min_side)
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise too_many_pixels() from None
    except UnidentifiedImageError:
        raise InputError(
            "The file is not a readable photograph. Use a JPEG, PNG, TIFF, BMP, WebP or DICOM file."
        ) from None
    except Exception as error:  # The decoders raise a dozen unrelated types on damaged files.
        raise InputError(_DAMAGED) from error


def is_dicom(start: bytes) -> bool:
    """Return whether a file that begins with `start` is DICOM."""
    return start[128:132] == b"DICM"


def read_bytes(path: Path) -> bytes:
    """Return a file's contents, refusing an oversized one without reading it."""
    check_bytes(path.stat().st_size)
    return path.read_bytes()


def read_image_file(path: Path, *, min_side: int | None = None) -> Photo:
    """Decode the file at `path`, as `read_image` does."""
    return read_image(read_bytes(path), min_side=min_side)


def display_jpeg(pixels: NDArray[np.uint8], max_side: int = 1600) -> bytes:
    """Return RGB `pixels` as a JPEG with no metadata, at most `max_side` pixels on its longer side."""
    height, width = pixels.shape[:2]
    shrink = max_side / max(height, width)
    shown: np.ndarray = pixels
    if shrink < 1:
        size = max(round(width * shrink), 1), max(round(height * shrink), 1)
        shown = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    buffer = io.BytesIO()
    Image.fromarray(shown).save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def _open(data: bytes) -> tuple[Image.Image, ImageTags]:
    if is_dicom(data):
        from medcore.intake.dicom import read_dicom

        return read_dicom(data)
    formats = _enable_heif() if data[4:12] in _HEIF_BRANDS else _FORMATS
    image = Image.open(io.BytesIO(data), formats=formats)
    if image.width * image.height > MAX_PIXELS:
        raise too_many_pixels()
    exif = image.getexif()
    return image, ImageTags(
        taken_on=tag_date(exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)),
        camera=tag_text(exif.get(ExifTags.Base.Make), exif.get(ExifTags.Base.Model)),
    )


def _enable_heif() -> tuple[str, ...]:
    if not find_spec("pillow_heif"):
        raise InputError("HEIC photographs need the extra medcore[heic]. Install it, or export a JPEG.")
    import pillow_heif

    pillow_heif.register_heif_opener()
    return ("HEIF",)


def _decode(image: Image.Image, data: bytes, tags: ImageTags, min_side: int | None) -> Photo:
    profile = image.info.get("icc_profile")
    if _has_16_bits(image, data):
        image = _from_16_bits(image, data)
    factor = next((f for f in (8, 4, 2) if min_side and min(image.size) // f >= min_side), 1)
    size = image.size
    drafted = factor > 1 and _can_draft(image) and image.draft(None, (size[0] // factor, size[1] // factor))
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS:
        size = size[1], size[0]
    ImageOps.exif_transpose(image, in_place=True)
    image = _without_alpha(image)
    if factor > 1 and not drafted:
        image = image.reduce(factor)
    return Photo(np.asarray(_to_srgb(image, profile)), size, tags)


def _can_draft(image: Image.Image) -> bool:
    """libjpeg cannot scale a lossless JPEG, though Pillow would ask it to."""
    if not isinstance(image, JpegImageFile) or not isinstance(image.fp, io.BytesIO):
        return False
    return not _LOSSLESS_JPEG.search(image.fp.getvalue(), 0, image.fp.tell())


def _has_16_bits(image: Image.Image, data: bytes) -> bool:
    if image.format == "TIFF":
        return bool(np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 8)) > 8)
    return image.format == "PNG" and data[_PNG_DEPTH_OFFSET] == 16


def _from_16_bits(image: Image.Image, data: bytes) -> Image.Image:
    """Decode with OpenCV, since Pillow keeps only the high byte."""
    samples: np.ndarray | None = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None or samples.dtype != np.uint16:
        raise InputError("The file is damaged, or is not an 8-bit or 16-bit photograph. Export it again.")
    scaled = Image.fromarray(to_8_bits(samples[..., 2::-1] if samples.ndim == 3 else samples))
    if samples.shape[2:] == (4,):
        scaled.putalpha(Image.fromarray((samples[..., 3] >> 8).astype(np.uint8)))
    if image.format == "PNG":  # OpenCV has already turned a TIFF upright.
        scaled.info["exif"] = image.getexif().tobytes()
    return scaled


def _without_alpha(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        coloured = image.convert("RGBA")
        opaque = Image.new("RGB", image.size)
        opaque.paste(coloured, mask=coloured)
        return opaque
    return image if image.mode in ("RGB", "CMYK", "L") else image.convert("RGB")


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and (transform := _srgb_transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=4)
def _srgb_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return the conversion to sRGB, or None if none is needed or, as viewers do, the profile is ignored."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "srgb" in ImageCms.getProfileDescription(source).lower():
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return None
