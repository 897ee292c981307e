"""The suggested Harris grade: the worse of what the rule and the shape model say."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, Self

from pydantic import TypeAdapter

from medcore.cosmesis.measures import P_FORMS
from medcore.cosmesis.planes import GRADES, Grade, Planes
from medcore.errors import InputError

Surgery = Literal["conserving", "preoperative", "bilateral", "mastectomy"]

MAX_SCORE = 3  # of scar and colour
MAX_LBC_CM = 20.0  # three times the largest in BCCT.core's data, and most of a breast's height
LBC_FAIR_CM = 3.0  # beyond this, the panel called 25 of 27 patients fair or poor
NOT_GRADED: dict[Surgery, str] = {
    "preoperative": "No grade is suggested before surgery: these measures are the baseline.",
    "bilateral": "No grade is suggested after bilateral surgery, where symmetry is not the outcome.",
    "mastectomy": "No grade is suggested after mastectomy, where symmetry is not the outcome.",
}
_LIMITS = {"LBC": MAX_LBC_CM, "scar": MAX_SCORE, "colour": MAX_SCORE} | dict.fromkeys(P_FORMS, 2.0)


@dataclass(frozen=True)
class Verdict:
    """One model's view of one patient, with all that is needed to draw it again."""

    planes: Planes
    values: dict[str, float]
    score: float
    grade: Grade

    @classmethod
    def of(cls, planes: Planes, values: Mapping[str, float]) -> Self:
        """Place the patient with these `values` between the `planes`."""
        score = sum(planes.terms(values).values())
        return cls(
            planes, {name: values[name] for name in planes.weights}, score, GRADES[planes.ranks(score)]
        )

    @property
    def probabilities(self) -> dict[Grade, float]:
        """Each grade's probability; a shape model has them, a rule does not."""
        return dict(zip(GRADES, self.planes.probabilities(self.score).tolist(), strict=True))

    @property
    def nearest_boundary(self) -> tuple[Grade, float]:
        """The grade across the nearest cut, and the change of score that would reach it."""
        rank, cuts = GRADES.index(self.grade), self.planes.cuts
        sides = [(GRADES[rank - 1], cuts[rank - 1] - self.score)] if rank else []
        sides += [(GRADES[rank + 1], cuts[rank] - self.score)] if rank < len(cuts) else []
        return min(sides, key=lambda side: abs(side[1]))


@dataclass(frozen=True)
class Suggestion:
    """A suggested grade, or None where symmetry is not the outcome, with the views behind it."""

    grade: Grade | None
    shape: Verdict | None = None
    rule: Verdict | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Grader:
    """A rule on (LBC, scar, colour), and shape models: the first whose measures are known is used."""

    version: str
    rule: Planes
    shapes: tuple[Planes, ...]

    def to_bytes(self) -> bytes:
        """Return this grader as JSON."""
        return TypeAdapter(Grader).dump_json(self, indent=1)

    @staticmethod
    def from_bytes(data: bytes) -> "Grader":
        """Read what `to_bytes` wrote."""
        return TypeAdapter(Grader).validate_json(data)

    def suggest(self, values: Mapping[str, float], surgery: Surgery = "conserving") -> Suggestion:
        """Suggest a Harris grade.

        Parameters
        ----------
        values : mapping
            `LBC` in cm and, where known, the p-forms and the `scar` and `colour` scores from 0 to 3.
        surgery : {"conserving", "preoperative", "bilateral", "mastectomy"}
            Only conserving surgery on one side is graded.

        Raises
        ------
        InputError
            If LBC is missing or a value is out of range.
        """
        if surgery in NOT_GRADED:
            return Suggestion(None, notes=(NOT_GRADED[surgery],))
        _check(values)
        shape = Verdict.of(next(p for p in self.shapes if p.weights.keys() <= values.keys()), values)
        unscored = [name for name in ("scar", "colour") if name not in values]
        rule, notes = None, []
        if len(unscored) == 2:
            notes.append("Shape grade only: scar and colour were not scored.")
        else:
            rule = Verdict.of(self.rule, {"scar": 0.0, "colour": 0.0, **values})
            notes += [
                f"The {name} was not scored and counts as 0, so the grade may be worse." for name in unscored
            ]
        grade = max((view.grade for view in (shape, rule) if view), key=GRADES.index)
        # Two breasts of one shape at different heights can pass both models.
        if values["LBC"] > LBC_FAIR_CM and grade in ("excellent", "good"):
            grade = "fair"
            notes.append(f"Lowered to fair, as the lower contours differ by over {LBC_FAIR_CM:.0f} cm.")
        return Suggestion(grade, shape, rule, tuple(notes))


@cache
def shipped_grader() -> Grader:
    """Return the published rule with the shape models trained on BCCT.core's 143 patients."""
    return Grader.from_bytes((files("medcore.cosmesis") / "weights" / "grader.json").read_bytes())


def _check(values: Mapping[str, float]) -> None:
    if "LBC" not in values:
        raise InputError("LBC is blank. Give it in centimetres.")
    for name, value in values.items():
        if name in _LIMITS and not 0 <= value <= _LIMITS[name]:
            unit = " cm" if name == "LBC" else ""
            raise InputError(f"{name} is {value:g}, but must lie between 0 and {_LIMITS[name]:g}{unit}.")
