"""Versions of the models that a clinic trains on its own cases. With none active, the shipped one scores."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select, update

from clinic import audit
from clinic.access import Actor, Role, acting, reading
from clinic.environment import database
from clinic.records import Json, NotFoundError
from db.models import LocalModel


@dataclass(frozen=True)
class ModelVersion:
    version: str
    active: bool
    author: str
    created_at: datetime
    report: Json


def add(actor: Actor, kind: str, data: bytes, report: Json) -> str:
    """Keep a trained model (NPZ or JSON, never pickle) with its validation; return its inactive version."""
    version = f"{kind}-local-{hashlib.sha256(data).hexdigest()[:10]}"
    with acting(actor, Role.ADMIN) as session:
        if not session.scalar(select(LocalModel.id).where(LocalModel.version == version)):
            session.add(LocalModel(kind=kind, version=version, author_id=actor.id, report=report, data=data))
            audit.record(session, actor.id, audit.Action.ADMINISTRATION, f"model {version} trained")
    return version


def versions(actor: Actor, kind: str) -> list[ModelVersion]:
    """Return the clinic's models of this kind, newest first."""
    with reading(actor, Role.VIEWER) as session:
        rows = session.scalars(
            select(LocalModel).where(LocalModel.kind == kind).order_by(LocalModel.id.desc())
        )
        return [ModelVersion(r.version, r.active, r.author.name, r.created_at, r.report) for r in rows]


def activate(actor: Actor, kind: str, version: str | None) -> None:
    """Score new cases with `version`, or with the shipped model if it is None."""
    with acting(actor, Role.ADMIN) as session:
        if version and version not in session.scalars(select(LocalModel.version).filter_by(kind=kind)).all():
            raise NotFoundError("There is no such model version.")
        chosen = LocalModel.version == (version or "")
        session.execute(update(LocalModel).where(LocalModel.kind == kind).values(active=chosen))
        audit.record(session, actor.id, audit.Action.ADMINISTRATION, f"model {version or kind} activated")


def active_version(kind: str) -> str | None:
    with database().reading() as session:
        return session.scalar(select(LocalModel.version).where(LocalModel.kind == kind, LocalModel.active))


def weights(version: str) -> bytes:
    """Return what `add` stored. A version names its content, so callers may cache by it."""
    with database().reading() as session:
        return session.scalars(select(LocalModel.data).where(LocalModel.version == version)).one()
