"""One patient's photographs with their outcome, and how a case stores them."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import TypeAdapter

from clinic.records import Assessment, CaseRecord, Json, Priority, Side
from medcore.fundus.referral import EyeCase, Lines, Outcome, Referral, assess, eye_names, with_interval
from medcore.fundus.result import Eye

SIDES = {Eye.OD: Side.RIGHT, Eye.OS: Side.LEFT, None: Side.NONE}
_PRIORITIES = {
    Outcome.REFER: Priority.URGENT,
    Outcome.REVIEW: Priority.UNASSESSED,
    Outcome.BORDERLINE: Priority.UNCERTAIN,
    Outcome.NO_CRITERION: Priority.ROUTINE,
}
_INPUTS = {"eye", "findings"}  # the fields of a photograph that are stored as the case's inputs


@dataclass(frozen=True)
class Photograph(EyeCase):
    """An eye's case with what made it. It holds nothing that identifies the patient."""

    camera: str = ""
    model_version: str = ""


PHOTOGRAPH, _REFERRAL = TypeAdapter(Photograph), TypeAdapter(Referral)


@dataclass(frozen=True)
class Screening:
    """One or two photographs by slot, the right eye first, and their referral."""

    photographs: Mapping[str, Photograph]
    referral: Referral

    @property
    def names(self) -> dict[str, str]:
        """Each slot's name in sentences and captions."""
        return dict(zip(self.photographs, eye_names(list(self.photographs.values())), strict=True))

    @property
    def priority(self) -> Priority:
        return _PRIORITIES[self.referral.outcome]

    @property
    def side(self) -> Side:
        sides = {SIDES[photograph.eye] for photograph in self.photographs.values()}
        return sides.pop() if len(sides) == 1 else Side.NONE if Side.NONE in sides else Side.BOTH

    @property
    def headline(self) -> str:
        photographs, outcome = self.photographs.values(), self.referral.outcome.label
        if not any(photograph.result.graded for photograph in photographs):
            return f"{outcome} · ungradable"
        return f"{outcome} · vertical CDR {', '.join(map(_ratio, photographs))}"

    @property
    def reasons(self) -> list[str]:
        """The criteria met, else the borderline ones, and why any photograph is ungradable."""
        referral = self.referral
        if referral.outcome is Outcome.NO_CRITERION:
            line = referral.lines.vcdr
            return [f"Under the referral line of {line:.2f}. A photograph does not rule glaucoma out."]
        deciding = [criterion for criterion in referral.criteria if criterion.met] or referral.criteria
        return [*(f"{criterion.text}." for criterion in deciding), *referral.ungradable]

    @property
    def statements(self) -> list[str]:
        return [*self.reasons, f"Not assessed: {', '.join(self.referral.not_assessed)}."]

    def assessment(self) -> Assessment:
        """Return what a case stores: the automatic and the corrected result of each photograph."""

        def dumped(**fields: set[str]) -> Json:
            each = self.photographs.items()
            return {slot: PHOTOGRAPH.dump_python(one, mode="json", **fields) for slot, one in each}  # type: ignore[arg-type]

        return Assessment(
            inputs={"photographs": dumped(include=_INPUTS)},
            result={
                "photographs": dumped(exclude=_INPUTS),
                "referral": _REFERRAL.dump_python(self.referral, mode="json"),
            },
            model_version=", ".join(sorted({one.model_version for one in self.photographs.values()})),
            outcome=self.referral.outcome.value,
            headline=self.headline,
            priority=self.priority,
        )


def screen(photographs: Mapping[str, Photograph], lines: Lines) -> Screening:
    """Apply the referral lines to one patient's photographs."""
    ordered = _right_first(photographs)
    return Screening(ordered, assess(list(ordered.values()), lines))


def of_case(case: CaseRecord) -> Screening:
    """Return a saved case's screening, as stored."""
    photographs = {slot: PHOTOGRAPH.validate_python(fields) for slot, fields in stored_fields(case).items()}
    return Screening(_right_first(photographs), _REFERRAL.validate_python(case.result["referral"]))


def stored_fields(case: CaseRecord) -> dict[str, Json]:
    """Return the JSON of each of a saved case's photographs, by slot."""
    return {slot: case.inputs["photographs"][slot] | own for slot, own in case.result["photographs"].items()}


def _right_first(photographs: Mapping[str, Photograph]) -> dict[str, Photograph]:
    def place(slot: str) -> tuple[bool, str]:
        return (photographs[slot].eye or photographs[slot].automatic.eye) is Eye.OS, slot

    return {slot: photographs[slot] for slot in sorted(photographs, key=place)}


def _ratio(photograph: Photograph) -> str:
    result = photograph.result
    value = "ungradable" if result.vcdr is None else with_interval(result.vcdr, result.vcdr_interval)
    return f"{SIDES[photograph.eye]} {value}".strip()
