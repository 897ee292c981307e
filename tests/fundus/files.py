"""Photographs written the way cameras write them."""

import io

import numpy as np
import pydicom
from PIL import Image
from pydicom.encaps import encapsulate
from pydicom.pixels import convert_color_space
from skimage.data import coffee, retina


def encoded(pixels, kind="JPEG", **options):
    buffer = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels)).save(buffer, kind, **options)
    return buffer.getvalue()


def dicom(pixels, coding="rgb", **tags):
    dataset = pydicom.Dataset()
    dataset.SpecificCharacterSet = "ISO_IR 192"
    dataset.SOPClassUID = pydicom.uid.OphthalmicPhotography8BitImageStorage
    if coding == "ybr":
        dataset.set_pixel_data(convert_color_space(pixels, "RGB", "YBR_FULL"), "YBR_FULL", 8)
    else:
        dataset.set_pixel_data(np.ascontiguousarray(pixels), "RGB", 8)
    if coding == "jpeg":
        dataset.file_meta.TransferSyntaxUID = pydicom.uid.JPEGBaseline8Bit
        dataset.PhotometricInterpretation = "YBR_FULL_422"
        dataset.PixelData = encapsulate([encoded(pixels, quality=95, subsampling=1)])
    for name, value in tags.items():
        setattr(dataset, name, value)
    buffer = io.BytesIO()
    dataset.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()


LEFT_EYE = np.asarray(Image.fromarray(retina()).resize((1000, 1000), Image.Resampling.LANCZOS))
RIGHT_EYE = np.fliplr(LEFT_EYE)
NOT_AN_EYE = coffee()
