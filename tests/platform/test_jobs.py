import threading
from datetime import timedelta

import pytest
from sqlalchemy import update

from clinic import drafts, jobs, local_models
from clinic.environment import database
from db import models
from medcore.errors import InputError
from tests.support import pulse


def double(job):
    job.progress(1, 1)
    if job.arguments["number"] < 0:
        raise InputError("The number is negative.")
    return {"doubled": 2 / (1 / job.arguments["number"])}


@pytest.fixture(autouse=True)
def _task(monkeypatch):
    monkeypatch.setattr(pulse.Pulse, "tasks", {"double": double})


def test_a_job_started_twice_runs_once(team):
    ids = {jobs.start(team.clinician, "pulse", "double", {"number": 4}) for _ in range(2)}
    jobs.run_waiting()
    assert jobs.latest(team.clinician, "pulse", "double") == jobs.Job(*ids, "done", 1, 1, {"doubled": 8}, "")


@pytest.mark.parametrize(
    ("number", "error"), [(-1, "The number is negative."), (0, "This failed unexpectedly")]
)
def test_a_failed_job_says_why_in_a_sentence(staff, number, error):
    jobs.start(staff.clinician, "pulse", "double", {"number": number})
    jobs.run_waiting()
    assert jobs.latest(staff.clinician, "pulse", "double").error.startswith(error)


@pytest.mark.parametrize(
    ("silent_s", "attempts", "status"), [(1, 1, "running"), (60, 1, "done"), (60, 3, "failed")]
)
def test_a_job_is_taken_over_only_from_a_server_that_went_silent(team, silent_s, attempts, status):
    jobs.start(team.clinician, "pulse", "double", {"number": 4})
    last_seen = models.now() - timedelta(seconds=silent_s)
    with database().writing() as session:
        session.execute(update(models.Job).values(status="running", attempts=attempts, alive_at=last_seen))
    jobs.run_waiting()
    assert jobs.latest(team.clinician, "pulse", "double").status == status


def test_a_job_goes_with_its_draft(team):
    draft_id = drafts.start(team.clinician, "pulse")
    jobs.start(team.clinician, "pulse", "double", {"number": 4}, draft_id)
    drafts.discard(team.clinician, draft_id)
    assert jobs.latest(team.clinician, "pulse", "double", draft_id) is None


def test_one_local_model_is_active_at_a_time_and_the_shipped_one_can_return(team):
    first, second = (local_models.add(team.admin, "pulse", data, {"auc": 0.9}) for data in (b"1", b"2"))
    assert local_models.active_version("pulse") is None
    for version in (first, second, None):
        local_models.activate(team.admin, "pulse", version)
        assert local_models.active_version("pulse") == version
    assert local_models.weights(first) == b"1"


def test_the_queue_outlives_an_unexpected_error(staff, monkeypatch):
    claim, stop = jobs._claim, threading.Event()
    turns = iter([lambda: 1 / 0, claim, stop.set])
    monkeypatch.setattr(jobs, "_claim", lambda: next(turns)())
    monkeypatch.setattr(jobs, "POLL_S", 0)
    monkeypatch.setattr(jobs, "_run", lambda job: None)
    jobs.start(staff.clinician, "pulse", "double", {"number": 4})
    jobs.serve(stop)
    assert jobs.latest(staff.clinician, "pulse", "double").status == "running"
