"""Settings that the clinic chooses. Each group is a dataclass or a pydantic model with safe defaults.

A group is stored under its class name, so renaming the class needs a migration.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from clinic import audit
from clinic.access import Actor, Role, acting
from clinic.environment import database
from db.models import Setting

Group = TypeVar("Group")
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def load(group: type[Group]) -> Group:
    with database().reading() as session:
        stored = session.get(Setting, group.__name__)
        return _adapter(group).validate_python(stored.values if stored else {})


def store(actor: Actor, values: object) -> None:
    group: type = type(values)
    with acting(actor, Role.ADMIN) as session:
        session.merge(
            Setting(section=group.__name__, values=_adapter(group).dump_python(values, mode="json"))
        )
        audit.record(session, actor.id, audit.Action.ADMINISTRATION, f"{group.__name__} changed")
