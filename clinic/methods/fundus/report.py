"""A screening as measures, sentences and pictures, for pages, reports and FHIR."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from clinic.method import Figure, Findings, Measure
from clinic.methods.fundus.screening import SIDES, Photograph, Screening
from medcore.fundus import WORKING_SIDE
from medcore.fundus.charts import rim_chart
from medcore.fundus.geometry import Measures
from medcore.fundus.overlay import overlay
from medcore.fundus.rim import ddls, normal_vcdr_limit, rim_order
from medcore.intake.image import display_jpeg, read_image

KEY = "disc solid, cup dashed"
_PICTURE_PX = 720


def findings(screening: Screening) -> Findings:
    measures = []
    for slot, photograph in screening.photographs.items():
        told_apart = photograph.eye or len(screening.photographs) == 1
        suffix = "" if told_apart else f", {screening.names[slot].lower()}"
        own = eye_measures(photograph)
        measures += [replace(each, label=each.label + suffix, side=SIDES[photograph.eye]) for each in own]
    if screening.referral.asymmetry is not None:
        measures.append(Measure("cdr-asymmetry", "Difference between the eyes", screening.referral.asymmetry))
    return Findings(measures, [*screening.statements, *_provenance(screening)])


def eye_measures(photograph: Photograph) -> Iterator[Measure]:
    """Yield one eye's measures, without their side."""
    result, added = photograph.result, photograph.findings
    outlined = partial(Measure, entered=photograph.corrected is not None)
    if measures := result.measures:
        yield outlined("vertical-cdr", "Vertical CDR", measures.vcdr, interval=result.vcdr_interval)
        if photograph.corrected:
            automatic = photograph.automatic.vcdr
            before = "Ungradable" if automatic is None else automatic
            yield Measure("automatic-vertical-cdr", "Before correction", before)
        yield outlined("horizontal-cdr", "Horizontal CDR", measures.hcdr)
        yield outlined("area-cdr", "Area CDR", measures.area_cdr)
        where = f"{measures.narrowest_rim:.2f} at {measures.narrowest_hour} o'clock"
        yield outlined("narrowest-rim", "Narrowest rim ÷ disc", measures.narrowest_rim, shown=where)
        stage = ddls(measures, added.disc_mm)
        assumed = " if the disc is average" if added.disc_mm is None else ""
        yield outlined("ddls", "DDLS stage", stage, shown=f"{stage}{assumed}")
        if photograph.eye:
            order = rim_order(measures, photograph.eye)
            shown = "Holds" if order == "ISNT" else f"No ({order}), as in many normal eyes"
            yield outlined("rim-order", "ISNT rule", order, shown=shown)
    else:
        yield Measure("vertical-cdr", "Vertical CDR", "Ungradable")
    if added.pressure is not None:
        yield Measure(
            "pressure", "Pressure", added.pressure, "mm[Hg]", f"{added.pressure:g} mmHg", entered=True
        )
    if added.disc_mm is not None:
        shown = f"{added.disc_mm:g} mm (normal CDR up to {normal_vcdr_limit(added.disc_mm):.2f})"
        yield Measure("disc-height", "Disc height", added.disc_mm, "mm", shown, entered=True)


def rims(screening: Screening) -> dict[str, Measures]:
    """Return the graded photographs' measures by name, for the rim chart."""
    each = ((name, screening.photographs[slot].result.measures) for slot, name in screening.names.items())
    return {name: measures for name, measures in each if measures}


def figures(screening: Screening, files: Mapping[str, bytes]) -> list[Figure]:
    drawn = []
    for slot, name in screening.names.items():
        result = screening.photographs[slot].result
        pixels = read_image(files[slot], min_side=WORKING_SIDE).pixels
        caption = f"{name}: {KEY if result.graded else 'ungradable'}"
        drawn.append(Figure(caption, display_jpeg(overlay(pixels, result, _PICTURE_PX))))
        if len(files) == 1 and result.graded:
            drawn.append(
                Figure("Whole photograph", display_jpeg(overlay(pixels, result, _PICTURE_PX, whole=True)))
            )
    if graded := rims(screening):
        drawn.append(Figure("Rim width round the clock", rim_chart(graded, screening.referral.lines)))
    return drawn


def _provenance(screening: Screening) -> Iterator[str]:
    for slot, name in screening.names.items():
        photograph = screening.photographs[slot]
        if photograph.corrected:
            verb = "corrected" if photograph.automatic.graded else "drawn"
            yield f"{name}: outlines {verb} by the clinician."
        if not photograph.eye:
            looks = photograph.automatic.eye
            hint = f"; it looks like a {looks.label.lower()}" if looks else ""
            yield f"{name}: the eye is not confirmed{hint}."
