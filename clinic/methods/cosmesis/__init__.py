"""Breast cosmesis in the clinic. The libraries load on first use, so that the menu needs none of them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from clinic.access import Actor
from clinic.method import Figure, Findings, Method
from clinic.records import CaseRecord, Filing, Json, Upload

if TYPE_CHECKING:
    from clinic.jobs import RunningJob

KIND = "cosmesis"
REFIT = "refit"
_GRADES = {"excellent": "Excellent", "good": "Good", "fair": "Fair", "poor": "Poor"}


def _refit(job: "RunningJob") -> Json:
    from clinic.methods.cosmesis.graders import refit_job

    return refit_job(job)


class Cosmesis(Method):
    kind = KIND
    title = "Breast cosmesis"
    icon = ":material/straighten:"
    bring = "A frontal photograph after conserving surgery gives the asymmetry measures and a Harris grade."
    schema_version = 1
    outcomes = _GRADES | {"ungraded": "Measured, not graded", "unconfirmed": "Landmarks not confirmed"}
    decisions = confirmations = _GRADES
    decision_label = "Your grade"
    confirmation_label = "Panel's grade"
    submission_help = (
        "One to four photographs of one visit. Options: `consent` (must be true); `views`, one for each "
        "file, of arms-down, arms-up, right-side and left-side (that order by default); `treatment` with "
        "`surgery` (conserving, preoperative, bilateral, mastectomy), `side`, `surgery_on` and "
        "`radiotherapy_on`; `scar` and `colour` from 0 to 3; `own_rating`; `crop` as [left, top, right, "
        "bottom] fractions; `landmarks` by view, in pixels of the upright, uncropped photograph. Without "
        "landmarks, or with a doubtful scale or tilt, the case waits ungraded for a clinician to confirm "
        "them."
    )
    tasks = {REFIT: _refit}  # noqa: RUF012

    def findings(self, case: CaseRecord) -> Findings:
        from clinic.methods.cosmesis.report import findings

        return findings(case)

    def figures(self, case: CaseRecord, files: Mapping[str, bytes]) -> Sequence[Figure]:
        from clinic.methods.cosmesis.report import figures

        return figures(case, files)

    def agrees(self, outcome: str, verdict: str) -> bool | None:
        return outcome == verdict if outcome in _GRADES else None

    def submit(self, actor: Actor, uploads: Sequence[Upload], options: Json, blank: Filing) -> list[Filing]:
        from clinic.methods.cosmesis.submission import submit

        return [submit(uploads, options, blank)]

    def warm_up(self) -> None:
        from clinic.methods.cosmesis import photographs
        from medcore.cosmesis import charts, measure, shipped_grader

        marking = photographs.example().marking
        if marking and (
            rule := shipped_grader().suggest(measure(marking.straightened()).values | {"scar": 0}).rule
        ):
            charts.rule_planes_chart(rule).to_dict()


METHOD = Cosmesis()
