"""Which grader scores new cases, and refitting one on the unit's own grades."""

from dataclasses import asdict, replace
from functools import lru_cache

import pandas as pd

from clinic import cases, local_models
from clinic.access import Actor
from clinic.jobs import RunningJob
from clinic.methods.cosmesis import KIND
from clinic.methods.cosmesis.stored import Work
from clinic.records import Json
from medcore.cosmesis.grading import Grader, shipped_grader
from medcore.cosmesis.planes import GRADES
from medcore.cosmesis.visit import GRADED_VIEW


def active() -> Grader:
    version = local_models.active_version(KIND)
    return _local(version) if version else shipped_grader()


def training_cases(actor: Actor) -> pd.DataFrame:
    """Return graded cases with every measure and both scores. A panel's grade outranks a signer's."""
    from medcore.cosmesis.refit import COLUMNS  # scikit-learn is slow to load, and grading needs none of it

    rows = []
    for case in cases.judged(actor, KIND):
        work = Work.of_case(case)
        if work.result.suggestion.grade:
            grade = {"patient": case.patient_id, "rank": GRADES.index(case.confirmed or case.decision)}
            scores = {"scar": work.visit.scar, "colour": work.visit.colour}
            rows.append(grade | scores | work.result.measurements[GRADED_VIEW].values)
    return pd.DataFrame(rows, columns=list(COLUMNS)).dropna()


def refit_job(job: RunningJob) -> Json:
    from medcore.cosmesis.refit import refit

    fitted = refit(training_cases(job.actor), job.progress)
    return {
        "versions": [
            local_models.add(job.actor, KIND, grader.to_bytes(), asdict(found)) for grader, found in fitted
        ]
    }


@lru_cache(maxsize=2)
def _local(version: str) -> Grader:
    return replace(Grader.from_bytes(local_models.weights(version)), version=version)
