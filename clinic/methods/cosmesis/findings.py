"""A visit's result in words and numbers, for pages and reports."""

from datetime import date

from clinic import wording
from clinic.method import Measure
from clinic.records import Priority
from medcore.cosmesis.measures import TITLES, UNITS, Measurement
from medcore.cosmesis.visit import GRADED_VIEW, SURGERIES, Skin, Treatment, Visit, VisitResult
from medcore.cosmesis.wording import amount, chances, since_surgery


def headline(result: VisitResult) -> str:
    if not result.measurements:
        return "Landmarks await confirmation"
    grade, found = result.suggestion.grade, result.measurements.get(GRADED_VIEW)
    verdict = (
        "Measured, not graded"
        if grade is None
        else grade.capitalize() + ("" if result.suggestion.rule else " by shape alone")
    )
    return f"{verdict}, LBC {amount('LBC', found)}" if found else verdict


def priority(result: VisitResult) -> Priority:
    return Priority.ROUTINE if result.measurements else Priority.UNASSESSED


def reasons(result: VisitResult) -> list[str]:
    shape, rule = result.suggestion.shape, result.suggestion.rule
    lines = []
    if shape and rule:
        agree = shape.grade == rule.grade
        lines.append(
            f"{rule.grade.capitalize()} both by shape and by the rule with scar and colour."
            if agree
            else f"The worse of {shape.grade} by shape and {rule.grade} by the rule with scar and colour."
        )
    if shape:
        lines.append(f"By shape: {chances(shape)}.")
    return [*lines, *result.suggestion.notes, *result.notes]


def treatment_dates(treatment: Treatment) -> dict[str, date]:
    days = {"Surgery": treatment.surgery_on, "End of radiotherapy": treatment.radiotherapy_on}
    return {label: day for label, day in days.items() if day}


def circumstances(visit: Visit, day: date) -> dict[str, str]:
    """Return what was entered about a visit, by label; what was not is empty."""
    treatment = visit.treatment
    return {
        "Treatment": SURGERIES[treatment.surgery],
        **{label: wording.day(when) for label, when in treatment_dates(treatment).items()},
        "Visit": since_surgery(treatment.surgery, treatment.surgery_on, day),
        "Scar score": "" if visit.scar is None else f"{visit.scar:g} of 3",
        "Colour score": "" if visit.colour is None else f"{visit.colour:g} of 3",
        "Patient's own rating": (visit.own_rating or "").capitalize(),
        "Consent to photographs": "Recorded" if visit.consent else "",
    }


def asymmetry_measures(found: Measurement, pose: str = "") -> list[Measure]:
    """Return the measures taken, in their units and then as p-forms; `pose` names any but arms down."""
    measures = []
    for name, value in found.values.items():
        label = f"{TITLES[name]} ({name})" if name in TITLES else f"{TITLES[name[1:]]}, relative ({name})"
        code = f"{name}-{pose}" if pose else name
        unit = UNITS.get(name, "").replace("²", "2")
        measures.append(
            Measure(code.lower(), f"{label}, {pose}" if pose else label, value, unit, amount(name, found))
        )
    return measures


def skin_measures(skin: Skin, *, brief: bool = False) -> list[Measure]:
    def lab(code: str, label: str, values: tuple[float, ...], form: str) -> Measure:
        return Measure(code, f"{label} in L*, a*, b*", ", ".join(format(value, form) for value in values))

    measures = []
    if colour := skin.colour:
        measures += [
            Measure(
                "colour-delta-e", "Colour difference (ΔE00)", colour.delta_e, shown=f"{colour.delta_e:.1f}"
            ),
            lab(
                "colour-delta-lab",
                "Colour difference",
                (colour.delta_l, colour.delta_a, colour.delta_b),
                "+z.1f",
            ),
        ]
        if not brief:
            light = "Not known" if colour.side_lighting is None else f"{colour.side_lighting:+z.0%}"
            measures += [
                lab("colour-chi-square", "Histograms' χ² distance", colour.chi_square, ".2f"),
                lab("colour-earth-movers", "Earth mover's distance", colour.earth_movers, ".1f"),
                Measure("side-lighting", "Side lighting, corrected for", light),
            ]
    if scar := skin.scar:
        measures += [
            Measure("scar-length", "Scar length", scar.length_cm, "cm", f"{scar.length_cm:.1f} cm"),
            Measure("scar-contrast", "Scar contrast (ΔE76)", scar.contrast, shown=f"{scar.contrast:.1f}"),
        ]
        if not brief:
            measures.append(
                lab("scar-delta-lab", "Scar contrast", (scar.delta_l, scar.delta_a, scar.delta_b), "+z.1f")
            )
    return measures
