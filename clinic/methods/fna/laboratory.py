"""An administrator's check of the shipped model, and the training of a local one, on confirmed cases."""

from dataclasses import asdict

from clinic import drafts, files, local_models, settings
from clinic.access import Actor
from clinic.jobs import RunningJob
from clinic.methods.fna.scoring import KIND, TABLE, FnaCheck, identifiers
from clinic.records import Json, Upload
from medcore.errors import InputError
from medcore.fna import laboratory
from medcore.fna.model import shipped_version
from medcore.fna.table import MassTable, read_masses

DRAFT_KIND = f"{KIND}/training"


def upload(actor: Actor, file: Upload) -> str:
    """Keep a readable table of confirmed cases as a draft, and return its id."""
    named = identifiers(read_masses(file.data, max_rows=laboratory.MAX_CONFIRMED_ROWS))
    return drafts.start(actor, DRAFT_KIND, {TABLE: file}, {"named": named})


def table_of(actor: Actor, draft_id: str) -> MassTable:
    data = files.read(actor, drafts.get(actor, draft_id).files[TABLE].id).data
    return read_masses(data, max_rows=laboratory.MAX_CONFIRMED_ROWS)


def confirm_check(actor: Actor, cases: laboratory.ConfirmedCases) -> None:
    """Lift the magnification guard from the shipped model, if it passes on `cases`."""
    check = laboratory.check_shipped(cases)
    if check is None or check.objections:
        raise InputError("The shipped model did not pass the check on these cases, so the guard stays on.")
    settings.store(actor, FnaCheck(shipped_version(), len(cases.features)))


def train(job: RunningJob) -> Json:
    """Train and store an inactive model. The arguments are `confirmed_cases`'s and "select_features"."""
    columns = dict(job.arguments)
    select_features = columns.pop("select_features")
    cases = laboratory.confirmed_cases(table_of(job.actor, job.draft_id or ""), **columns)
    model, comparison = laboratory.train_local(cases, select_features=select_features, progress=job.progress)
    return {"version": local_models.add(job.actor, KIND, model.to_bytes(), asdict(comparison))}
