"""Work that outlasts a page: recorded in the database, run by any server, taken up again after a crash."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import select, update

from clinic import drafts
from clinic.access import Actor, Role, acting, reading
from clinic.environment import database
from clinic.methods import method
from clinic.records import Json, NotFoundError
from db import models
from medcore.errors import MedCoreError

POLL_S = 2
ABANDONED_AFTER = timedelta(seconds=20)
MAX_ATTEMPTS = 3
WORKERS = 2

_log = logging.getLogger(__name__)
_wake = threading.Event()


class JobStatus(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class Job:
    id: int
    status: JobStatus
    done: int
    total: int
    result: Json
    error: str

    @property
    def finished(self) -> bool:
        return self.status in (JobStatus.DONE, JobStatus.FAILED)


@dataclass(frozen=True)
class RunningJob:
    """What a task is given. It reads its draft and files with `actor`, as a page would."""

    id: int
    actor: Actor
    draft_id: str | None
    arguments: Json

    def progress(self, done: int, total: int) -> None:
        if not _set([self.id], done=done, total=total):
            raise NotFoundError("The work was discarded.")


def start(
    actor: Actor, kind: str, task: str, arguments: Json | None = None, draft_id: str | None = None
) -> int:
    """Queue one of `Method.tasks`, unless the same job is already under way. It goes with its draft."""
    same = {"kind": kind, "task": task, "owner_id": actor.id, "draft_id": draft_id}
    with acting(actor, Role.CLINICIAN) as session:
        if draft_id:
            drafts.owned(session, actor, draft_id)
        under_way = models.Job.status.in_([JobStatus.WAITING, JobStatus.RUNNING])
        for job in session.scalars(select(models.Job).filter_by(**same).where(under_way)).all():
            if job.arguments == (arguments or {}):
                return job.id
        job = models.Job(status=JobStatus.WAITING, arguments=arguments or {}, **same)
        session.add(job)
    _wake.set()
    return job.id


def latest(actor: Actor, kind: str, task: str, draft_id: str | None = None) -> Job | None:
    query = select(models.Job).filter_by(kind=kind, task=task, owner_id=actor.id, draft_id=draft_id)
    with reading(actor, Role.CLINICIAN) as session:
        job = session.scalar(query.order_by(models.Job.id.desc()).limit(1))
        return Job(job.id, JobStatus(job.status), job.done, job.total, job.result, job.error) if job else None


def run_waiting() -> None:
    """Run every waiting job in this thread."""
    while job := _claim():
        _run(job)


def serve(stop: threading.Event) -> None:
    """Run jobs as they come, and keep telling other servers that they are in hand."""
    running: dict[int, Future[None]] = {}
    pool = ThreadPoolExecutor(WORKERS, "job")
    while not stop.is_set():
        _wake.clear()
        running = {job_id: future for job_id, future in running.items() if not future.done()}
        try:
            if running:
                _set(list(running), alive_at=models.now())
            while len(running) < WORKERS and (job := _claim()):
                running[job.id] = pool.submit(_run, job)
                running[job.id].add_done_callback(lambda _: _wake.set())
        except Exception:  # Nothing restarts this thread.
            _log.exception("The job queue could not be read")
        _wake.wait(POLL_S)
    pool.shutdown(wait=False)


def _claim() -> models.Job | None:
    table = models.Job
    abandoned = (table.status == JobStatus.RUNNING) & (table.alive_at < models.now() - ABANDONED_AFTER)
    first = select(table).where((table.status == JobStatus.WAITING) | abandoned).order_by(table.id).limit(1)
    with database().reading() as session:
        if session.scalar(first) is None:
            return None
    with database().writing() as session:
        if job := session.scalar(first):
            job.status, job.alive_at, job.attempts = JobStatus.RUNNING, models.now(), job.attempts + 1
            session.flush()
            session.refresh(job, ["owner"])
        return job


def _run(job: models.Job) -> None:
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise MedCoreError("The server stopped each time that it ran this. Try a smaller input.")
        task = method(job.kind).tasks[job.task]
        result = task(RunningJob(job.id, Actor.of(job.owner), job.draft_id, job.arguments))
        _set([job.id], status=JobStatus.DONE, result=result or {})
    except MedCoreError as error:
        _set([job.id], status=JobStatus.FAILED, error=str(error))
    except Exception:
        _log.exception("Job %d failed", job.id)
        _set([job.id], status=JobStatus.FAILED, error="This failed unexpectedly. Tell your administrator.")


def _set(job_ids: list[int], **values: Any) -> bool:
    with database().writing() as session:
        change = update(models.Job).where(models.Job.id.in_(job_ids)).values(values)
        return bool(session.scalars(change.returning(models.Job.id)).all())
