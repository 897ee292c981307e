"""Files past each limit, most of them tiny on disk, with words that their refusal must hold."""

import io
import re
import struct
import zipfile
import zlib

import numpy as np
import pydicom
import xlsxwriter
from pydicom.encaps import encapsulate

from tests.fundus.files import dicom, encoded

DOT = np.zeros((8, 8, 3), np.uint8)


def workbook(**sheets):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for place, value in cells.items():
                sheet.write(place, value)
    return file.getvalue()


def edited(data, pattern, replacement):
    """Return a workbook with `pattern` replaced throughout its XML."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file := io.BytesIO(), "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, re.sub(pattern, replacement, old.read(name)))
    return file.getvalue()


def padded_workbook():
    file = io.BytesIO(workbook(Data={"A1": 1}))
    with zipfile.ZipFile(file, "a", 8, compresslevel=1) as archive, archive.open("xl/more.xml", "w") as more:
        for _ in range(401):
            more.write(b" " * 10**6)
    return file.getvalue()


def repeated_text_workbook():
    """One shared string of 1 MB in 20,000 cells."""
    return edited(
        workbook(Data={f"A{row}": "zz" for row in range(1, 20_001)}), b">zz<", b">%s<" % (b"z" * 10**6)
    )


def far_cell_workbook(place):
    return edited(workbook(Data={"A1": 1, place: 1}), rb"<dimension[^>]*>", b"")


def png_declaring(side):
    data = bytearray(encoded(DOT, "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def tiff_declaring(side):
    data = encoded(DOT, "TIFF")
    for tag in (256, 257):  # width and length
        data = data.replace(struct.pack("<HHII", tag, 4, 1, 8), struct.pack("<HHII", tag, 4, 1, side))
    return data


def jpeg_declaring(side):
    return encoded(DOT).replace(b"\x11\x08\0\x08\0\x08", b"\x11\x08" + struct.pack(">HH", side, side))


def dicom_hiding(frame, syntax):
    """A DICOM file whose header says 8 pixels by 8, whatever its `frame` says."""
    dataset = pydicom.dcmread(io.BytesIO(dicom(DOT, "jpeg", PixelData=encapsulate([frame]))))
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.save_as(file := io.BytesIO())
    return file.getvalue()


def jpeg_2000_declaring(side):
    stream = encoded(DOT, "JPEG2000", no_jp2=True)
    return stream[:8] + struct.pack(">II", side, side) + stream[16:]


def deflated_dicom():
    """Its transfer syntax comes late in a long header."""
    dataset = pydicom.dcmread(io.BytesIO(dicom(DOT)))
    dataset.file_meta.TransferSyntaxUID = pydicom.uid.DeflatedExplicitVRLittleEndian
    dataset.file_meta.FileMetaInformationVersion = bytes(2000)
    dataset.save_as(file := io.BytesIO())
    return file.getvalue()


IMAGES = {
    "just over.png": (lambda: png_declaring(8_001), "64 megapixels"),
    "phone.jpg": (lambda: jpeg_declaring(10_400), "64 megapixels"),
    "vast.png": (lambda: png_declaring(60_000), "64 megapixels"),
    "vast.tif": (lambda: tiff_declaring(60_000), "64 megapixels"),
    "vast.dcm": (lambda: dicom(DOT, Rows=60_000, Columns=60_000), "64 megapixels"),
    "frames.dcm": (lambda: dicom(DOT, NumberOfFrames=10**9), "several frames"),
    "deflated.dcm": (deflated_dicom, "deflate"),
    "hidden jpeg.dcm": (
        lambda: dicom_hiding(jpeg_declaring(13_000), pydicom.uid.JPEGBaseline8Bit),
        "not the size",
    ),
    "hidden 2000.dcm": (
        lambda: dicom_hiding(jpeg_2000_declaring(13_000), pydicom.uid.JPEG2000),
        "not the size",
    ),
    "heavy.jpg": (lambda: bytes(100_000_001), "100 MB"),
}
TABLES = {
    "long.csv": (lambda: (b"12.345," * 29 + b"1\n") * 130_000, "rows"),
    "long quoted.csv": (lambda: (b'"12.345",' * 29 + b"1\n") * 130_000, "rows"),
    "wide.csv": (lambda: b"12," * 30_000_000, "500 columns"),
    "one endless row.csv": (lambda: (b'1,2,"a\nb",' + b"12," * 100) * 300_000, "500 columns"),
    "blank lines.csv": (lambda: b"\n" * 90_000_000, "1,048,576 lines"),
    "heavy.csv": (lambda: b"1" * 100_000_001, "100 MB"),
    "padded.xlsx": (padded_workbook, "too large"),
    "repeated text.xlsx": (repeated_text_workbook, "too large"),
    "far cell.xlsx": (lambda: far_cell_workbook("XFD1048576"), "stray cells"),
    "nearer cell.xlsx": (lambda: far_cell_workbook("CV900000"), "stray cells"),
}
