"""Glaucoma screening. The menu imports this module, so the image libraries are imported only on use."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from clinic.access import Actor
from clinic.jobs import RunningJob
from clinic.method import Figure, Findings, Method
from clinic.records import CaseRecord, Filing, Json, Upload

KIND = "fundus"
SCREEN = "screen"  # the background task that analyses a batch

_MEANS_REFER = {
    **dict.fromkeys(("yes", "refer", "glaucoma"), True),
    **dict.fromkeys(("no", "no-referral", "no-glaucoma"), False),
}


def _screen(job: RunningJob) -> Json:
    from clinic.methods.fundus import entries

    entries.analyse_waiting(job.actor, job.draft_id or "", job.progress)
    return {}


class Fundus(Method):
    kind = KIND
    title = "Glaucoma screening"
    icon = ":material/visibility:"
    bring = "Upload colour fundus photographs to get the cup-to-disc ratio and whether to refer."
    schema_version = 1

    outcomes = MappingProxyType(
        {"yes": "Refer", "review": "Needs review", "borderline": "Borderline", "no": "No criterion met"}
    )
    decisions = MappingProxyType(
        {
            "refer": "Refer",
            "recall": "Recall early",
            "retake": "Photograph again",
            "no-referral": "No referral",
        }
    )
    confirmations = MappingProxyType(
        {"glaucoma": "Glaucoma", "suspect": "Glaucoma suspect", "no-glaucoma": "No glaucoma"}
    )
    confirmation_label = "Specialist's diagnosis"

    submission_help = (
        "One photograph, or one of each eye. Options: `method` (network or superpixel), and `photographs`, "
        "a list in the files' order of objects with any of `eye` (OD or OS), `pressure` (mmHg), `disc_mm`, "
        "`haemorrhage` and `nerve_fibre_defect`. Only eyes given here or in DICOM tags are paired or trended."
    )
    tasks = MappingProxyType({SCREEN: _screen})

    def findings(self, case: CaseRecord) -> Findings:
        from clinic.methods.fundus import report, screening

        return report.findings(screening.of_case(case))

    def figures(self, case: CaseRecord, files: Mapping[str, bytes]) -> Sequence[Figure]:
        from clinic.methods.fundus import report, screening

        return report.figures(screening.of_case(case), files)

    def agrees(self, outcome: str, verdict: str) -> bool | None:
        if outcome not in _MEANS_REFER or verdict not in _MEANS_REFER:
            return None
        return _MEANS_REFER[outcome] == _MEANS_REFER[verdict]

    def submit(self, actor: Actor, uploads: Sequence[Upload], options: Json, blank: Filing) -> list[Filing]:
        from clinic.methods.fundus import submission

        return [submission.submit(uploads, options, blank)]

    def warm_up(self) -> None:
        from clinic.methods.fundus import entries
        from medcore.fundus.charts import rim_chart
        from medcore.fundus.referral import Lines
        from medcore.fundus.result import Method

        entries.analysed(entries.example(), Method.NETWORK)
        rim_chart({}, Lines()).to_dict(validate=False)


METHOD = Fundus()
