"""The patient, eye and date that a file's name suggests. A person confirms them before anything is saved."""

import re
from dataclasses import replace
from pathlib import PurePath

from medcore.intake.image import SUFFIXES
from medcore.intake.tags import ImageTags, tag_date

_GAP = r"[\s_.\-]"
_DATE = re.compile(rf"(?:^|{_GAP})((?:19|20)\d\d([-_.]?)\d\d\2\d\d)(?:[T_-]\d{{6}})?(?={_GAP}|$)")
_EYE = re.compile(
    rf"(?:(?:^|{_GAP})(od|os|right|left)|{_GAP}(r|l|re|le)(?!{_GAP}\d{{3}})|(?<=\d)(od|os))(?={_GAP}|$)", re.I
)
_COPY = re.compile(r"\s*(\(\d+\)|- copy)$", re.I)
# A camera's running number names no patient.
_RUNNING_NUMBER = re.compile(
    rf"(img|im|image|dsc[nf]?|pic|photo|pxl|capture|scan|fundus|retina|eye){_GAP}*[\d_-]*", re.I
)
_DICOM_UID = re.compile(r"\d+(\.\d+){4,}")


def tags_from_name(file_name: str) -> ImageTags:
    """Read names such as P-001_OD.jpg, RET002OS.png or 2024-01-31 P-001 left (2).tif.

    The patient's identifier is what stands before the eye, less any date; it must hold a digit.
    """
    path = PurePath(file_name)
    stem = _COPY.sub("", path.stem if path.suffix[1:].lower() in SUFFIXES else path.name)
    tags = ImageTags()
    if eyes := list(_EYE.finditer(stem)):
        eye = eyes[-1]
        is_right = eye[eye.lastindex or 0].lower() in ("od", "right", "r", "re")
        tags = replace(tags, eye="OD" if is_right else "OS")
        before, after = stem[: eye.start()], stem[eye.end() :]
    else:
        before, after = stem, ""
    for dated in _DATE.finditer(before + after):
        rest = [part.replace(dated[0], "", 1) for part in (before, after)]
        # Eight digits with nothing beside them are a hospital number.
        if (day := tag_date(dated[1])) and (dated[2] or re.search(r"\w", "".join(rest))):
            tags, (before, after) = replace(tags, taken_on=day), rest
            break
    identifier = before.strip(" _.-") or after.strip(" _.-")
    if (
        not re.search(r"\d", identifier)
        or _RUNNING_NUMBER.fullmatch(identifier)
        or _DICOM_UID.fullmatch(stem)
    ):
        return tags
    return replace(tags, patient_id=identifier)
