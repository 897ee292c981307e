import io
from datetime import date
from pathlib import Path

import cv2
import numpy as np
import pydicom
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms
from pydicom.encaps import encapsulate, generate_frames
from skimage.data import retina

from medcore.errors import InputError
from medcore.intake.image import MAX_BYTES, ImageTags, display_jpeg, read_image, read_image_file
from tests.fundus.files import dicom, encoded
from tests.intake import oversized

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


def dicom_of(jpeg):
    return dicom(CLEAN, "jpeg", PixelData=encapsulate([jpeg]))


ADOBE_YCBCR = b"\xff\xee\x00\x0eAdobe\x00\x64\0\0\0\0\x01"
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
    "dicom 12 bits in 16": lambda: dicom(
        CLEAN, BitsAllocated=16, BitsStored=16, HighBit=15, PixelData=(WIDE * 16).tobytes()
    ),
}
LOSSY = {
    "jpeg": lambda: encoded(CLEAN, "JPEG", quality=95),
    "jpeg progressive": lambda: encoded(CLEAN, "JPEG", quality=95, progressive=True),
    "dicom ybr": lambda: dicom(CLEAN, "ybr"),
    "dicom jpeg": lambda: dicom(CLEAN, "jpeg"),
    "dicom jpeg with Adobe's marker": lambda: dicom_of(
        b"\xff\xd8" + ADOBE_YCBCR + encoded(CLEAN, quality=95)[2:]
    ),
    "dicom jpeg with EXIF": lambda: dicom_of(encoded(CLEAN, quality=95, exif=orientation(6))),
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


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("name", oversized.IMAGES)
def test_an_oversized_photograph_is_refused_with_the_cause(name):
    make, cause = oversized.IMAGES[name]
    with pytest.raises(InputError, match=cause):
        read_image(make())


def pydicoms_own(name):
    return (Path(pydicom.__file__).parent / "data" / "test_files" / name).read_bytes()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("compressed", "plain", "error"),
    [
        ("SC_rgb_jpeg_gdcm.dcm", "SC_rgb_rle.dcm", 0),  # lossless
        ("SC_rgb_gdcm_KY.dcm", "SC_rgb_rle.dcm", 0.1),  # JPEG 2000
        ("SC_rgb_dcmtk_+eb+cr.dcm", "SC_rgb_rle.dcm", 1),
        ("SC_rgb_dcmtk_+eb+cy+s2.dcm", "SC_rgb_rle.dcm", 1),
        ("SC_jpeg_no_color_transform.dcm", "SC_rgb_jpeg_dcmd.dcm", 1),  # only the header says RGB
        ("SC_rgb_jpeg.dcm", "SC_rgb_jpeg_dcmd.dcm", 1),  # its Adobe marker is cut short
    ],
)
def test_other_programs_dicom_files_keep_their_colours(compressed, plain, error):
    expected = pydicom.dcmread(io.BytesIO(pydicoms_own(plain))).pixel_array
    assert np.abs(read_image(pydicoms_own(compressed)).pixels.astype(int) - expected).mean() <= error


def test_a_lossless_jpeg_is_reduced_after_decoding():
    wrapped = pydicoms_own("SC_rgb_jpeg_gdcm.dcm")
    bare = next(generate_frames(pydicom.dcmread(io.BytesIO(wrapped)).PixelData))
    expected = np.asarray(Image.fromarray(read_image(wrapped).pixels).reduce(4))
    for data in (wrapped, bare):
        np.testing.assert_array_equal(read_image(data, min_side=25).pixels, expected)


def test_lossless_ybr_is_converted():
    dataset = pydicom.dcmread(io.BytesIO(pydicoms_own("SC_rgb_jpeg_gdcm.dcm")))
    stored = read_image(pydicoms_own("SC_rgb_rle.dcm")).pixels
    dataset.PhotometricInterpretation = "YBR_FULL"
    dataset.save_as(buffer := io.BytesIO())
    expected = pydicom.pixels.convert_color_space(stored.copy(), "YBR_FULL", "RGB")
    assert np.abs(read_image(buffer.getvalue()).pixels.astype(int) - expected).max() <= 2


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: dicom(CLEAN, PhotometricInterpretation="HSV"), "colour model"),
        (lambda: pydicoms_own("JPGExtended.dcm"), "12-bit compression"),
        (lambda: dicom(CLEAN, "jpeg", PixelData=encapsulate([encoded(CLEAN)] * 2)), "several frames"),
    ],
)
def test_dicom_that_would_be_misread_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        read_image(make())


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
SMALL += [dicom(CLEAN[:8, :8]), dicom(CLEAN[:8, :8], "jpeg"), pydicoms_own("SC_rgb_jpeg_gdcm.dcm")]


@pytest.mark.filterwarnings("ignore")
@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.sampled_from(SMALL), st.floats(0, 0.99), st.binary(min_size=1, max_size=4))
def test_a_corrupted_file_is_read_or_plainly_refused(data, place, noise):
    start = int(place * len(data))
    try:
        photo = read_image(data[:start] + noise + data[start + len(noise) :])
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert photo.pixels.shape == (photo.size[1], photo.size[0], 3)


def png_16_bit(pixels, code):
    exif = [np.frombuffer(orientation(code).removeprefix(b"Exif\0\0"), np.uint8)]
    wide = pixels[..., ::-1].astype(np.uint16) * 257
    return cv2.imencodeWithMetadata(".png", wide, [cv2.IMAGE_METADATA_EXIF], exif)[1].tobytes()


WRITERS = {
    "png": lambda pixels, code: encoded(pixels, "PNG", exif=orientation(code)),
    "tiff": lambda pixels, code: encoded(pixels, "TIFF", exif=orientation(code)),
    "tiff lzw": lambda pixels, code: encoded(pixels, "TIFF", exif=orientation(code), compression="tiff_lzw"),
    "webp": lambda pixels, code: encoded(pixels, "WEBP", exif=orientation(code), lossless=True),
    "png 16-bit": png_16_bit,
    "tiff 16-bit": lambda pixels, code: tiff(pixels.astype(np.uint16) * 257, extratags=[(274, "H", 1, code)]),
}


@pytest.mark.parametrize("kind", WRITERS)
@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.integers(2, 40), st.integers(2, 40), st.integers(1, 8), st.none() | st.integers(1, 20))
def test_any_size_and_orientation_comes_back_upright(kind, height, width, code, min_side):
    """A mirrored photograph would swap the eyes or the breasts."""
    upright = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    stored = upright[:: -1 if code in (3, 4, 7, 8) else 1, :: -1 if code in (2, 3, 6, 7) else 1]
    photo = read_image(WRITERS[kind](stored.swapaxes(0, 1) if code > 4 else stored, code), min_side=min_side)
    factor = max(f for f in (1, 2, 4, 8) if f == 1 or (min_side and min(height, width) // f >= min_side))
    assert photo.size == (width, height)
    np.testing.assert_array_equal(photo.pixels, Image.fromarray(upright).reduce(factor))
