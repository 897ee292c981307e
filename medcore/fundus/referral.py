"""From one or two eyes to an outcome, with the criteria behind it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from medcore.errors import InputError
from medcore.fundus.result import Eye, EyeResult

PRESSURE_RANGE = (1.0, 80.0)  # mmHg
DISC_RANGE = (0.8, 3.5)  # mm
LINE_RANGES = {"vcdr": (0.3, 0.9), "polar_rim": (0.0, 0.3), "asymmetry": (0.1, 0.5), "pressure": (15.0, 40.0)}
RIM_MARGIN = 0.53  # the polar rim's 90th-percentile error over the CDR's, on held-out train rows

Interval = tuple[float, float]


class Outcome(StrEnum):
    """Whether to refer. No outcome means "healthy": a photograph cannot rule glaucoma out."""

    REFER = "yes"
    REVIEW = "review"
    BORDERLINE = "borderline"
    NO_CRITERION = "no"

    @property
    def label(self) -> str:
        """The outcome in a clinician's words."""
        words = {"yes": "Refer", "review": "Needs review", "borderline": "Borderline"}
        return words.get(self.value, "No criterion met")

    @property
    def urgency(self) -> int:
        """3 for a referral, down to 0 when no criterion is met."""
        return list(reversed(Outcome)).index(self)


def _check_range(name: str, value: float | None, limits: Interval, unit: str = "") -> None:
    if value is not None and not limits[0] <= value <= limits[1]:
        raise InputError(f"{name} must be from {limits[0]:g} to {limits[1]:g}{unit}, not {value:g}.")


@dataclass(frozen=True)
class Lines:
    """The referral lines, which a clinic may set."""

    vcdr: float = 0.6  # at or above; Los Angeles County's screening programme
    polar_rim: float = 0.1  # at or below, over disc diameter; Foster et al., 2002
    asymmetry: float = 0.2  # at or above, between the eyes' vertical CDRs
    pressure: float = 22.0  # mmHg, at or above: over the customary normal limit of 21

    def __post_init__(self) -> None:
        for name, limits in LINE_RANGES.items():
            _check_range(f"The line for {name.replace('_', ' ')}", getattr(self, name), limits)


@dataclass(frozen=True)
class Findings:
    """What the clinician adds for one eye: pressure in mmHg, disc height in mm, and signs seen."""

    pressure: float | None = None
    disc_mm: float | None = None
    haemorrhage: bool = False
    nerve_fibre_defect: bool = False

    def __post_init__(self) -> None:
        _check_range("Pressure", self.pressure, PRESSURE_RANGE, " mmHg")
        _check_range("Disc height", self.disc_mm, DISC_RANGE, " mm")


@dataclass(frozen=True)
class EyeCase:
    """One photograph's automatic result, with what the clinician made of it.

    `eye` is the confirmed eye. The anatomy's suggestion, `automatic.eye`, never pairs two photographs.
    """

    automatic: EyeResult
    corrected: EyeResult | None = None
    eye: Eye | None = None
    findings: Findings = field(default_factory=Findings)

    @property
    def result(self) -> EyeResult:
        """The clinician's outlines if there are any, else the automatic ones."""
        return self.corrected or self.automatic


@dataclass(frozen=True)
class Criterion:
    """A line that was crossed (`met`), or that an interval straddles."""

    met: bool
    text: str


@dataclass(frozen=True)
class Referral:
    """The outcome for one or two eyes.

    Attributes
    ----------
    outcome : Outcome
    criteria : tuple of Criterion
        Those met, then the borderline ones.
    ungradable : tuple of str
        The reason for each photograph that has no result.
    not_assessed : tuple of str
    asymmetry : float or None
        Difference in vertical CDR between a confirmed right and left eye.
    lines : Lines
        The lines that were applied.
    """

    outcome: Outcome
    criteria: tuple[Criterion, ...]
    ungradable: tuple[str, ...]
    not_assessed: tuple[str, ...]
    asymmetry: float | None
    lines: Lines


def assess(eyes: Sequence[EyeCase], lines: Lines | None = None) -> Referral:
    """Apply the referral lines to one or two photographs of a patient.

    A criterion is met when its whole interval is past the line, and borderline when the interval
    straddles it. Values are compared as they are shown, to two decimals. An ungradable photograph
    needs review, unless something else already refers.
    """
    if len(eyes) not in (1, 2):
        raise InputError(f"A case holds one or two photographs, not {len(eyes)}.")
    lines = lines or Lines()
    criteria: list[Criterion] = []
    ungradable = []
    for name, eye in zip(eye_names(eyes), eyes, strict=True):
        prefix = f"{name}: " if len(eyes) == 2 or eye.eye else ""
        criteria += [Criterion(c.met, prefix + c.text) for c in _eye_criteria(eye, lines)]
        if not eye.result.graded:
            ungradable.append(prefix + eye.result.reason)

    asymmetry = None
    if _is_pair(eyes) and all(eye.result.graded for eye in eyes):
        asymmetry, interval = _asymmetry(eyes[0].result, eyes[1].result)
        criteria += _compare(
            "Difference in vertical CDR between the eyes", asymmetry, interval, lines.asymmetry
        )

    if any(criterion.met for criterion in criteria):
        outcome = Outcome.REFER
    elif ungradable:
        outcome = Outcome.REVIEW
    else:
        outcome = Outcome.BORDERLINE if criteria else Outcome.NO_CRITERION
    criteria.sort(key=lambda criterion: not criterion.met)
    return Referral(outcome, tuple(criteria), tuple(ungradable), _not_assessed(eyes), asymmetry, lines)


def eye_names(eyes: Sequence[EyeCase]) -> list[str]:
    """Return a distinct name for each photograph: its eye where that is confirmed."""
    sides = [eye.eye for eye in eyes]
    if sides == [None]:
        return ["Photograph"]
    return [
        side.label if side and sides.count(side) == 1 else f"Photograph {number}"
        for number, side in enumerate(sides, 1)
    ]


def with_interval(value: float, interval: Interval | None) -> str:
    """Return a ratio as it is shown, such as "0.62 (0.55–0.70)"."""
    return f"{value:.2f} ({interval[0]:.2f}–{interval[1]:.2f})" if interval else f"{value:.2f}"


def _is_pair(eyes: Sequence[EyeCase]) -> bool:
    return {eye.eye for eye in eyes} == set(Eye)


def _eye_criteria(eye: EyeCase, lines: Lines) -> Iterator[Criterion]:
    measures, interval, findings = eye.result.measures, eye.result.vcdr_interval, eye.findings
    if measures:
        yield from _compare("Vertical CDR", measures.vcdr, interval, lines.vcdr)
        rim, (below, above) = measures.polar_rim, _margins(eye.result)
        rim_interval = (max(rim - above * RIM_MARGIN, 0), rim + below * RIM_MARGIN) if interval else None
        yield from _compare("Upper or lower rim ÷ disc", rim, rim_interval, lines.polar_rim, low_refers=True)
    if findings.pressure is not None and findings.pressure >= lines.pressure:
        yield Criterion(True, f"Pressure {findings.pressure:g} mmHg is at or above {lines.pressure:g}")
    if findings.haemorrhage:
        yield Criterion(True, "Disc haemorrhage seen")
    if findings.nerve_fibre_defect:
        yield Criterion(True, "Nerve-fibre defect seen")


def _compare(
    name: str, value: float, interval: Interval | None, line: float, *, low_refers: bool = False
) -> Iterator[Criterion]:
    ends = [round(end, 2) for end in interval or (value, value)]
    past = [end <= line if low_refers else end >= line for end in ends]
    if any(past):
        side = "at or below" if low_refers else "at or above"
        verb = "is" if all(past) else "may be"
        yield Criterion(all(past), f"{name} {with_interval(value, interval)} {verb} {side} {line:.2f}")


def _margins(result: EyeResult) -> Interval:
    """Return how far the vertical CDR's interval reaches below and above it."""
    vcdr = result.vcdr or 0
    low, high = result.vcdr_interval or (vcdr, vcdr)
    return vcdr - low, high - vcdr


def _asymmetry(first: EyeResult, second: EyeResult) -> tuple[float, Interval | None]:
    smaller, larger = sorted((first, second), key=lambda result: result.vcdr or 0)
    difference = round(round(larger.vcdr or 0, 2) - round(smaller.vcdr or 0, 2), 2)
    if not (first.vcdr_interval or second.vcdr_interval):
        return difference, None
    (smaller_below, smaller_above), (larger_below, larger_above) = _margins(smaller), _margins(larger)
    low = difference - math.hypot(larger_below, smaller_above)
    high = difference + math.hypot(larger_above, smaller_below)
    return difference, (max(low, 0), max(high, -low))


def _not_assessed(eyes: Sequence[EyeCase]) -> tuple[str, ...]:
    def lacking(what: str, absent: list[bool]) -> str:
        if all(absent):
            return what
        return f"{what} ({eye_names(eyes)[absent.index(True)].lower()})" if any(absent) else ""

    if len(eyes) == 1:
        pairing = "the other eye"
    elif not _is_pair(eyes):
        pairing = "asymmetry (confirm a right and a left eye)"
    else:
        pairing = "" if all(eye.result.graded for eye in eyes) else "asymmetry"
    missing = (
        pairing,
        lacking("pressure", [eye.findings.pressure is None for eye in eyes]),
        lacking("disc size", [eye.findings.disc_mm is None for eye in eyes]),
        lacking("haemorrhage", [not eye.findings.haemorrhage for eye in eyes]),
        lacking("nerve-fibre layer", [not eye.findings.nerve_fibre_defect for eye in eyes]),
        "visual field",
    )
    return tuple(filter(None, missing))
