import io
import struct
import zlib
from datetime import date

import cv2
import numpy as np
import pydicom
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms
from skimage.data import retina

from medcore.errors import InputError
from medcore.intake.image import MAX_BYTES, ImageTags, display_jpeg, read_image, read_image_file
from tests.fundus.files import dicom, encoded

CLEAN = np.ascontiguousarray(retina()[200:1160:4, 100:1380:4])
SIZE = (320, 240)


def tiff(samples, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, samples, photometric="rgb", **options)
    return buffer.getvalue()


def orientation(code):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = code
    return exif.tobytes()


def heic():
    import pillow_heif

    buffer = io.BytesIO()
    pillow_heif.from_pillow(Image.fromarray(CLEAN)).save(buffer, quality=95)
    return buffer.getvalue()


WIDE = CLEAN.astype(np.uint16)
LOSSLESS = {
    "png": lambda: encoded(CLEAN, "PNG"),
    "bmp": lambda: encoded(CLEAN, "BMP"),
    "webp": lambda: encoded(CLEAN, "WEBP", lossless=True),
    "tiff lzw": lambda: encoded(CLEAN, "TIFF", compression="tiff_lzw"),
    "tiff 16-bit": lambda: tiff(WIDE * 257),
    "tiff 12 bits in 16": lambda: tiff(WIDE * 16),
    "tiff 16-bit turned": lambda: tiff(np.rot90(WIDE * 257), extratags=[(274, "H", 1, 6)]),
    "png 16-bit": lambda: cv2.imencode(".png", WIDE[..., ::-1] * 257)[1].tobytes(),
    "png alpha": lambda: encoded(np.dstack([CLEAN, np.full(CLEAN.shape[:2], 255, np.uint8)]), "PNG"),
    "dicom rgb": lambda: dicom(CLEAN),
}
LOSSY = {
    "jpeg": lambda: encoded(CLEAN, "JPEG", quality=95),
    "jpeg progressive": lambda: encoded(CLEAN, "JPEG", quality=95, progressive=True),
    "dicom ybr": lambda: dicom(CLEAN, "ybr"),
    "dicom jpeg": lambda: dicom(CLEAN, "jpeg"),
    "heic": heic,
}


@pytest.mark.parametrize("kind", LOSSLESS)
def test_lossless_files_give_the_clean_pixels(kind):
    photo = read_image(LOSSLESS[kind]())
    assert photo.size == SIZE
    np.testing.assert_array_equal(photo.pixels, CLEAN)


@pytest.mark.parametrize("kind", LOSSY)
def test_lossy_files_give_nearly_the_clean_pixels(kind):
    assert np.abs(read_image(LOSSY[kind]()).pixels.astype(int) - CLEAN).mean() < 2


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize(("code", "stored"), [(2, np.fliplr), (3, lambda a: a[::-1, ::-1]), (6, np.rot90)])
def test_orientation_is_applied_also_when_reduced(kind, code, stored):
    photo = read_image(encoded(stored(CLEAN), kind, exif=orientation(code)), min_side=100)
    assert photo.size == SIZE
    assert np.abs(photo.pixels.astype(int) - np.asarray(Image.fromarray(CLEAN).reduce(2))).mean() < 3


@pytest.mark.parametrize(("min_side", "height"), [(None, 240), (121, 240), (120, 120), (60, 60), (1, 30)])
def test_reduction_keeps_the_shorter_side(min_side, height):
    assert len(read_image(encoded(CLEAN, "JPEG"), min_side=min_side).pixels) == height


def test_transparent_pixels_become_black():
    hidden = np.dstack([CLEAN, np.zeros(CLEAN.shape[:2], np.uint8)])
    assert not read_image(encoded(hidden, "PNG")).pixels.any()


def test_greyscale_has_three_equal_channels():
    np.testing.assert_array_equal(read_image(encoded(CLEAN[..., 1], "PNG")).pixels, CLEAN[..., [1, 1, 1]])


def test_a_colour_profile_is_converted_to_srgb():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace("sRGB".encode("utf-16-be"), "Swap".encode("utf-16-be"))
    profile = profile.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    pixels = read_image(encoded(CLEAN[..., ::-1], "PNG", icc_profile=profile)).pixels
    assert np.abs(pixels.astype(int) - CLEAN).max() <= 1


def test_dicom_tags_are_read():
    tags = {
        "PatientID": "P-001",
        "PatientName": "Przykład^Żółć",
        "PatientBirthDate": "19500304",
        "StudyDate": "20240131",
        "ImageLaterality": "L",
        "ManufacturerModelName": "Camera 1",
    }
    assert read_image(dicom(CLEAN, **tags)).tags == ImageTags(
        "P-001", "Żółć Przykład", date(1950, 3, 4), date(2024, 1, 31), "OS", "Camera 1"
    )


@pytest.mark.parametrize("kind", LOSSLESS | LOSSY)
def test_a_truncated_file_is_refused(kind):
    data = (LOSSLESS | LOSSY)[kind]()
    with pytest.raises(InputError, match=r"cut short|damaged|not a readable"):
        read_image(data[: len(data) * 3 // 4])


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"id,radius\n1,2\n", "not a readable")])
def test_other_files_are_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read_image(data)


@pytest.mark.parametrize("side", [8_100, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    data = bytearray(encoded(CLEAN, "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(InputError, match="64 megapixels"):
        read_image(bytes(data))


@pytest.mark.parametrize(
    ("tags", "cause"), [({"Rows": 9000, "Columns": 9000}, "megapixels"), ({"NumberOfFrames": 9}, "frames")]
)
def test_oversized_dicom_is_refused(tags, cause):
    with pytest.raises(InputError, match=cause):
        read_image(dicom(CLEAN, **tags))


def test_unsupported_dicom_compression_is_named():
    dataset = pydicom.dcmread(io.BytesIO(dicom(CLEAN, "jpeg")))
    dataset.file_meta.TransferSyntaxUID = pydicom.uid.JPEGLSLossless
    dataset.save_as(buffer := io.BytesIO())
    with pytest.raises(InputError, match="JPEG-LS"):
        read_image(buffer.getvalue())


def test_too_many_bytes_are_refused(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="100 MB"):
        read_image_file(tmp_path / "huge.jpg")


def test_the_display_copy_is_small_and_carries_no_metadata():
    shown = Image.open(io.BytesIO(display_jpeg(CLEAN, 160)))
    assert shown.size == (160, 120)
    assert not shown.getexif()


SMALL = [encoded(CLEAN[:24, :24], kind) for kind in ("JPEG", "PNG", "TIFF", "BMP", "WEBP")]


@pytest.mark.filterwarnings("ignore")
@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.sampled_from([*SMALL, dicom(CLEAN[:8, :8])]), st.floats(0, 0.99), st.binary(min_size=1, max_size=4))
def test_a_corrupted_file_is_read_or_plainly_refused(data, place, noise):
    start = int(place * len(data))
    try:
        photo = read_image(data[:start] + noise + data[start + len(noise) :])
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert photo.pixels.shape == (photo.size[1], photo.size[0], 3)
