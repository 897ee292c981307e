"""A visit submitted through the HTTP API."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from clinic.method import parse_options
from clinic.methods.cosmesis import graders, photographs, stored
from clinic.records import Filing, Json, Upload
from medcore.cosmesis.grading import MAX_SCORE
from medcore.cosmesis.landmarks import CONTOUR_POINTS, Landmarks
from medcore.cosmesis.marking import Marking
from medcore.cosmesis.planes import Grade
from medcore.cosmesis.visit import (
    FRONTAL_VIEWS,
    GRADED_VIEW,
    VIEWS,
    Treatment,
    View,
    Visit,
    assess,
    measure_skin,
)
from medcore.errors import InputError
from medcore.intake.image import read_image

Score = Annotated[float, Field(ge=0, le=MAX_SCORE)]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    consent: bool = False
    views: list[View] | None = None
    treatment: Treatment = Treatment()
    scar: Score | None = None
    colour: Score | None = None
    own_rating: Grade | None = None
    crop: tuple[float, float, float, float] = photographs.WHOLE
    landmarks: dict[View, Landmarks] = {}


def submit(uploads: Sequence[Upload], options: Json, blank: Filing) -> Filing:
    given = parse_options(Options, options)
    views = given.views or list(VIEWS)[: len(uploads)]
    if not 0 < len(uploads) == len(views) == len(set(views)):
        raise InputError(f"Send 1 to {len(VIEWS)} photographs, each of a different view.")
    if not set(given.landmarks) <= set(views) & set(FRONTAL_VIEWS):
        raise InputError("Landmarks can be given only for a frontal view that was sent.")

    files: dict[str, Upload] = {}
    markings, tags = {}, {}
    for view, upload in zip(views, uploads, strict=True):
        photo = photographs.decode(upload)
        prepared = photographs.prepare(upload, photo, view, given.crop, consent=given.consent)
        files |= {slot: file for slot, file in prepared.files.items() if file}
        tags[str(view)] = prepared.details
        if marking := prepared.marking:
            markings[view] = (
                _as_given(marking, given.landmarks[view], photo.size, given.crop)
                if view in given.landmarks
                else marking
            )

    visit = Visit(given.consent, given.treatment, markings, given.scar, given.colour, given.own_rating)
    graded, grader, skin = markings.get(GRADED_VIEW), graders.active(), None
    if graded and graded.confirmed:
        skin = measure_skin(read_image(files[GRADED_VIEW].data).pixels, graded, visit.treatment.one_side)
    case = stored.filing(stored.Work(visit, assess(visit, grader, skin), grader.version), files, tags=tags)
    if blank.side and case.side != blank.side:
        raise InputError("Give the treated side as the option treatment.side.")
    return replace(
        blank,
        assessment=case.assessment,
        files=files,
        side=case.side,
        taken_on=blank.taken_on or case.taken_on,
        named_in_files=case.named_in_files,
    )


def _as_given(
    marking: Marking, landmarks: Landmarks, full_size: tuple[int, int], crop: Sequence[float]
) -> Marking:
    """Move the caller's landmarks onto the stored copy. They count as confirmed unless they raise a doubt."""
    if any(len(breast.contour) != CONTOUR_POINTS for breast in (landmarks.right, landmarks.left)):
        raise InputError(f"Each contour needs {CONTOUR_POINTS} points, from the armpit to the breastbone.")
    corner, opposite = np.reshape(crop, (2, 2)) * full_size
    zoom = max(marking.size) / (opposite - corner).max()

    def moved(points: np.ndarray) -> np.ndarray:
        if ((points < corner) | (points > opposite)).any():
            raise InputError("A landmark lies outside the photograph or its crop. Give them in its pixels.")
        return (points - corner) * zoom

    marking = replace(marking, landmarks=landmarks.mapped(moved))
    return replace(marking, confirmed=not marking.doubts())
