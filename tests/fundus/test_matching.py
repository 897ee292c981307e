from datetime import date

import pytest

from medcore.fundus.matching import tags_from_name


@pytest.mark.parametrize(
    ("name", "patient", "eye"),
    [
        ("P-001_OD.jpg", "P-001", "OD"),
        ("p-001 os.JPG", "p-001", "OS"),
        ("RET002OS.png", "RET002", "OS"),
        ("P-001_left (2).tif", "P-001", "OS"),
        ("P-001_R_2.jpg", "P-001", "OD"),
        ("OD_P-001.jpg", "P-001", "OD"),
        ("P.001.é.L.jpeg", "P.001.é", "OS"),
        ("L-001.jpg", "L-001", None),
        ("AB-R-1234.jpg", "AB-R-1234", None),
        ("20240131_OD.jpg", "20240131", "OD"),
        ("IMG_1234.jpg", "", None),
        ("IMG_20240131_093000.jpg", "", None),
        ("IM0001", "", None),
        ("1.2.840.1136.19.2", "", None),
        ("right eye.jpg", "", "OD"),
    ],
)
def test_patient_and_eye(name, patient, eye):
    tags = tags_from_name(name)
    assert (tags.patient_id, tags.eye) == (patient, eye)


@pytest.mark.parametrize(
    "name", ["2024-01-31 P-001 left.tif", "P-001_20240131_OS.jpg", "P-001_OS_20240131_093000.jpg"]
)
def test_a_date_is_no_part_of_the_patient(name):
    tags = tags_from_name(name)
    assert (tags.patient_id, tags.eye, tags.taken_on) == ("P-001", "OS", date(2024, 1, 31))
