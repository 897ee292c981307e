"""What a saved case puts in its report and its FHIR bundle."""

from collections.abc import Mapping

from clinic.method import Figure, Findings, Measure
from clinic.methods.cosmesis.findings import asymmetry_measures, circumstances, reasons, skin_measures
from clinic.methods.cosmesis.stored import Work
from clinic.records import CaseRecord
from medcore.cosmesis import charts
from medcore.cosmesis.visit import GRADED_VIEW, VIEWS
from medcore.intake.image import display_jpeg, read_image

MAX_FIGURES = 4
PHOTOGRAPH_SIDE_PX = 900
_PAPERS_MEASURES = ("bra", "lbc", "unr")  # all that fits of a second view


def findings(case: CaseRecord) -> Findings:
    work = Work.of_case(case)
    visit, result = work.visit, work.result
    measures = []
    for view, found in result.measurements.items():
        if view == GRADED_VIEW:
            measures += asymmetry_measures(found)
        else:
            measures += [
                each for each in asymmetry_measures(found, view) if each.code.startswith(_PAPERS_MEASURES)
            ]
    for name, score in (("scar", visit.scar), ("colour", visit.colour)):
        if score is not None:
            measures.append(
                Measure(
                    f"{name}-score",
                    f"{name.capitalize()} score",
                    score,
                    shown=f"{score:g} of 3",
                    entered=True,
                )
            )
    told = "; ".join(
        f"{label}: {words}"
        for label, words in circumstances(visit, case.taken_on).items()
        if words and "score" not in label
    )
    return Findings([*measures, *skin_measures(result.skin, brief=True)], [*reasons(result), f"{told}."])


def figures(case: CaseRecord, files: Mapping[str, bytes]) -> list[Figure]:
    """Draw the measured outline, on its photograph if that was asked for, and then the planes."""
    work = Work.of_case(case)
    drawn = []
    for view, title in VIEWS.items():
        image = read_image(files[view]).pixels if view in files else None
        if view in work.result.measurements:
            chart = charts.outline_chart(work.visit.markings[view], ("LBC", "BRA"), image)
            drawn.append(Figure(f"{title}; the bold lines are LBC and BRA", chart))
        elif image is not None:
            drawn.append(Figure(title, display_jpeg(image, PHOTOGRAPH_SIDE_PX)))
    suggestion = work.result.suggestion
    for verdict, draw in (
        (suggestion.rule, charts.rule_planes_chart),
        (suggestion.shape, charts.shape_planes_chart),
    ):
        if verdict:
            drawn.append(Figure(f"{verdict.planes.name}: {verdict.grade}", draw(verdict)))
    return drawn[:MAX_FIGURES]
