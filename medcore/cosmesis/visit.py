"""One visit: what the clinician marked and entered, and what follows from it."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from medcore.cosmesis import photo
from medcore.cosmesis.grading import Grader, Suggestion, Surgery
from medcore.cosmesis.landmarks import Side
from medcore.cosmesis.marking import Marking
from medcore.cosmesis.measures import Measurement, measure
from medcore.cosmesis.planes import Grade
from medcore.errors import InputError

View = Literal["arms-down", "arms-up", "right-side", "left-side"]

VIEWS: dict[View, str] = {
    "arms-down": "Front, arms down",
    "arms-up": "Front, arms up",
    "right-side": "Right side",
    "left-side": "Left side",
}
GRADED_VIEW: View = "arms-down"
FRONTAL_VIEWS: tuple[View, ...] = (GRADED_VIEW, "arms-up")
SURGERIES: dict[Surgery, str] = {
    "conserving": "Conserving, one side",
    "preoperative": "Not yet: baseline",
    "bilateral": "Both sides",
    "mastectomy": "Mastectomy",
}


@dataclass(frozen=True)
class Treatment:
    """What was done, and when."""

    surgery: Surgery = "conserving"
    side: Side | None = None
    surgery_on: date | None = None
    radiotherapy_on: date | None = None

    @property
    def one_side(self) -> Side | None:
        """The treated side, if the other is there to compare it with."""
        return None if self.surgery == "bilateral" else self.side


@dataclass(frozen=True)
class Visit:
    """Everything entered for one visit. Scar and colour are the clinician's own scores from 0 to 3."""

    consent: bool = False
    treatment: Treatment = Treatment()
    markings: dict[View, Marking] = field(default_factory=dict)
    scar: float | None = None
    colour: float | None = None
    own_rating: Grade | None = None


@dataclass(frozen=True)
class Skin:
    """Colour and scar as measured on the arms-down photograph, each with the score that it proposes."""

    colour: photo.ColourDifference | None = None
    scar: photo.Scar | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class VisitResult:
    """The measures of each confirmed view, and the grade suggested for the arms-down one."""

    measurements: dict[View, Measurement]
    suggestion: Suggestion
    skin: Skin = Skin()
    notes: tuple[str, ...] = ()


UNCONFIRMED = VisitResult(
    {}, Suggestion(None, notes=("Nothing is graded until a clinician confirms the landmarks.",))
)


def assess(visit: Visit, grader: Grader, skin: Skin | None = None) -> VisitResult:
    """Measure a visit's confirmed views and suggest a grade; `UNCONFIRMED` until there is one to grade."""
    confirmed = {view: marking for view, marking in visit.markings.items() if marking.confirmed}
    if not confirmed or (GRADED_VIEW in visit.markings and GRADED_VIEW not in confirmed):
        return UNCONFIRMED
    measurements = {view: measure(marking.straightened()) for view, marking in confirmed.items()}
    if GRADED_VIEW not in confirmed:
        ungraded = Suggestion(None, notes=("No grade is suggested without an arms-down photograph.",))
        return VisitResult(measurements, ungraded)

    graded = measurements[GRADED_VIEW]
    scores = {
        name: score for name, score in (("scar", visit.scar), ("colour", visit.colour)) if score is not None
    }
    notes = [f"{doubt} Accepted as it is." for doubt in confirmed[GRADED_VIEW].doubts()]
    if graded.scale_source == "estimated":
        notes.append("There is no scale mark or ruler, so centimetres are estimated.")
    if "BRA" not in graded.values:
        notes.append(
            "A nipple is missing: only the contours were measured, and its loss is not in the grade."
        )
    suggestion = grader.suggest(graded.values | scores, visit.treatment.surgery)
    return VisitResult(measurements, suggestion, skin or Skin(), tuple(notes))


def measure_skin(image: NDArray[np.uint8], marking: Marking, treated: Side | None) -> Skin:
    """Compare the breasts' colour, if the treated side is known, and measure the traced scar."""
    colour, scar, notes = None, None, []
    if marking.landmarks and treated:
        try:
            colour = photo.compare_colour(
                image, marking.landmarks, treated, (marking.scar,) if marking.scar else ()
            )
        except InputError as error:
            notes.append(str(error))
    if marking.scar:
        try:
            scar = photo.measure_scar(
                image, marking.scar, cm_per_px=measure(marking.straightened()).cm_per_pixel
            )
        except InputError as error:
            notes.append(str(error))
    return Skin(colour, scar, tuple(notes))
