"""What a photograph's file says about itself."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal


@dataclass(frozen=True)
class ImageTags:
    """Patient, date, eye and camera as a file records them; empty where it does not."""

    patient_id: str = ""
    patient_name: str = ""
    birth_date: date | None = None
    taken_on: date | None = None
    eye: Literal["OD", "OS"] | None = None
    camera: str = ""


def tag_date(value: object) -> date | None:
    """Return the day of a DICOM (20240131) or EXIF (2024:01:31 09:00:00) date, or None if it is not one."""
    digits = "".join(filter(str.isdigit, str(value)))[:8]
    try:
        return datetime.strptime(digits, "%Y%m%d").date() if len(digits) == 8 else None
    except ValueError:
        return None


def tag_text(*values: object) -> str:
    """Join tag values into one printable line."""
    joined = " ".join(str(value) for value in values if value)
    return " ".join("".join(c if c.isprintable() else " " for c in joined).split())
