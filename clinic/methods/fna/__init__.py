"""Breast fine-needle aspirates: one case for each mass."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType

from pydantic import BaseModel

from clinic.access import Actor
from clinic.jobs import RunningJob
from clinic.method import Figure, Findings, Measure, Method, parse_options
from clinic.methods.fna import scoring
from clinic.records import CaseRecord, Filing, Json, Side, Upload
from clinic.text import fold
from medcore.errors import InputError
from medcore.fna.explanation import MassResult, Outcome
from medcore.fna.features import NAMES
from medcore.fna.model import BENIGN_BELOW, MALIGNANT_ABOVE, Recipe, shipped_version
from medcore.fna.table import csv_file
from medcore.wording import percent

YOKOHAMA = {
    "insufficient": "Insufficient",
    "benign": "Benign",
    "atypical": "Atypical",
    "suspicious": "Suspicious for malignancy",
    "malignant": "Malignant",
}
_MEANS_CANCER = {"benign": False, "suspicious": True, "malignant": True}
MAX_MASSES_A_PATIENT = 20  # a longer table is a whole laboratory's, and must not be filed under one person


class _Options(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    site: str | None = None
    accession: str | None = None
    method: Recipe = Recipe.DEFAULT


def statements(result: MassResult) -> list[str]:
    """Return what qualifies a result, the most important first."""
    lines = [result.reason] if result.reason else []
    if result.outcome is Outcome.INCONCLUSIVE and not lines:
        lines.append(
            f"It lies between the benign line ({BENIGN_BELOW:.0%}) and the malignant line "
            f"({MALIGNANT_ABOVE:.0%})."
        )
    if result.outcome is Outcome.BENIGN:
        lines.append("This does not rule out cancer: weigh it with the examination and imaging.")
    if result.training_case:
        lines.append("This is one of the model's training cases, so the result flatters it.")
    return lines


def _train(job: RunningJob) -> Json:
    from clinic.methods.fna import laboratory  # scikit-learn would delay the home page

    return laboratory.train(job)


class Fna(Method):
    kind = scoring.KIND
    title = "Breast FNA"
    icon = ":material/biotech:"
    bring = "A table of 30 nuclear features gives each mass a probability of malignancy, with its reasons."
    schema_version = 1
    outcomes = MappingProxyType({outcome.value: outcome.words for outcome in Outcome})
    decisions = YOKOHAMA
    decision_label = "Yokohama category"
    confirmations = MappingProxyType({"benign": "Benign", "malignant": "Malignant"})
    confirmation_label = "Histology"
    submission_help = (
        "One CSV or Excel table of the 30 features, with a row for each of this patient's masses. "
        'Options: "site", "accession", and "method" ("default" or "paper").'
    )
    tasks = MappingProxyType({"train": _train})

    def findings(self, case: CaseRecord) -> Findings:
        result = scoring.RESULT.validate_python(case.result)
        patient = fold(case.patient.identifier)  # which a table may have used as the row's id
        measures = [
            Measure(code, label, case.inputs[code], entered=True)
            for code, label in (("mass", "Mass"), ("accession", "Accession number"), ("site", "Site"))
            if fold(case.inputs[code]) not in ("", patient)
        ]
        lines = statements(result)
        if (probability := result.probability) is not None:
            label = "Probability of malignancy"
            measures.append(Measure("p-malignant", label, round(probability, 4), shown=percent(probability)))
            lines.append(
                "Classifiers: " + ", ".join(f"{name} {percent(p)}" for name, p in result.views) + "."
            )
        if result.neighbours:
            cancers = sum(each.malignant for each in result.neighbours)
            lines.append(f"Malignant among the {len(result.neighbours)} nearest training cases: {cancers}.")
        return Findings([*measures, Measure("call", "Suggestion", result.outcome.words)], lines)

    def figures(self, case: CaseRecord, files: Mapping[str, bytes]) -> Sequence[Figure]:
        from medcore.fna import charts  # Altair would delay the home page

        result = scoring.RESULT.validate_python(case.result)
        if result.backdrop is None:
            return []
        return [
            Figure("The SCH distance space", charts.distance_chart(result.backdrop, selected=result.place)),
            Figure("This mass (black) against 90% of each class", charts.driver_chart(result.drivers)),
        ]

    def agrees(self, outcome: str, verdict: str) -> bool | None:
        if outcome not in _MEANS_CANCER or verdict not in _MEANS_CANCER:
            return None
        return _MEANS_CANCER[outcome] == _MEANS_CANCER[verdict]

    def submit(self, actor: Actor, uploads: Sequence[Upload], options: Json, blank: Filing) -> list[Filing]:
        if len(uploads) != 1:
            raise InputError("Send exactly one table.")
        chosen = parse_options(_Options, options)
        table = scoring.read(uploads[0].data)
        if len(table.ids) > MAX_MASSES_A_PATIENT:
            raise InputError(
                f"The table has {len(table.ids):,} rows, but a request is for one patient's masses, "
                f"{MAX_MASSES_A_PATIENT} at most. Send each patient's rows separately."
            )
        batch = scoring.score(table, scoring.scorer_for(actor, table, chosen.method))
        stated = {role: batch.stated(role) for role in ("patient", "side", "site", "accession")}
        if len({fold(patient) for patient in stated["patient"]} - {""}) > 1:
            raise InputError("The table names several patients. Send each patient's rows separately.")
        blanks, details = {}, {}
        for row, side in enumerate(map(Side, stated["side"])):
            if side and blank.side not in (Side.NONE, Side.BOTH, side):
                raise InputError(
                    f"Row {row + 1} says {side}, but the request says {blank.side}. Check the side."
                )
            blanks[row] = replace(blank, side=side or blank.side, named_in_files=(stated["patient"][row],))
            details[row] = {key: stated[key][row] or getattr(chosen, key) for key in ("site", "accession")}
        return batch.filings(blanks, details)

    def warm_up(self) -> None:
        from medcore.fna import charts

        scorer = scoring.Scorer(shipped_version(), checked=False)
        table = scoring.read(csv_file([NAMES, scorer.model.cases[0].tolist()]))
        (result,) = scoring.score(table, scorer).results([0])
        charts.driver_chart(result.drivers).to_dict()


METHOD = Fna()
