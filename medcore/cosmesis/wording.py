"""Measures and verdicts in a clinician's words, for the page and the report."""

from datetime import date

from medcore.cosmesis.grading import Surgery, Verdict
from medcore.cosmesis.measures import P_FORMS, UNITS, Measurement
from medcore.wording import percent

SCALES = {"mark": "From the skin mark", "ruler": "From two points", "estimated": "Estimated"}
DAYS_A_MONTH = 30.44


def amount(name: str, measurement: Measurement) -> str:
    """Return one measure with its unit, marked as approximate where the scale is estimated."""
    about = "≈ " if measurement.scale_source == "estimated" and name in UNITS else ""
    return about + _with_unit(name, measurement.values[name])


def factor(name: str, value: float) -> str:
    """Return a model's input, such as "LBC 2.1 cm" or "Scar 1"."""
    return (
        f"{name} {_with_unit(name, value)}"
        if name in (*UNITS, *P_FORMS)
        else f"{name.capitalize()} {value:g}"
    )


def chances(verdict: Verdict) -> str:
    """Return a shape model's four probabilities in one line."""
    return ", ".join(f"{grade} {percent(chance)}" for grade, chance in verdict.probabilities.items())


def nearness(verdict: Verdict, lbc_cm: float) -> str:
    """Say how near the next grade is: in points, and as the change of LBC alone that would reach it."""
    grade, points = verdict.nearest_boundary
    name, weight = next(iter(verdict.planes.weights.items()))
    value, power = verdict.values[name], verdict.planes.power
    sentence = f"{abs(points):.2f} points from {grade}"
    if not (weight and value) or (needed := value**power + points / weight) < 0:
        return f"{sentence}."
    change = abs(needed ** (1 / power) / value - 1) * lbc_cm
    size = "under 0.1" if change < 0.1 else f"{change:.1f}"
    return f"{sentence}, the same as {size} cm {'more' if points > 0 else 'less'} LBC."


def since_surgery(surgery: Surgery, surgery_on: date | None, day: date) -> str:
    """Place a visit in the follow-up, or return "" if the date of surgery is not known."""
    if surgery == "preoperative":
        return "Preoperative baseline"
    if surgery_on is None:
        return ""
    if day < surgery_on:
        return "Before the date of surgery"
    months = round((day - surgery_on).days / DAYS_A_MONTH)
    return f"{months} month{'s' * (months > 1)} after surgery" if months else "Just after surgery"


def _with_unit(name: str, value: float) -> str:
    if name in P_FORMS:
        return f"{value:.1%}"
    return f"{value:.1f} cm" if UNITS[name] == "cm" else f"{value:.0f} {UNITS[name]}"
