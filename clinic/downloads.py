"""Files that a page offers, made only when their owner asks for them.

Streamlit's own download button puts the bytes where any visitor with the address can fetch them.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from clinic import audit
from clinic.access import Actor, Role, acting
from clinic.passwords import digest
from clinic.records import NotFoundError, Upload

OFFER_LIFE_S = 3600


@dataclass(frozen=True)
class _Offer:
    file_name: str
    make: Callable[[], bytes | str]
    expires: float


_offers: dict[tuple[str | None, str], _Offer] = {}
_lock = threading.Lock()


def offer(actor: Actor, place: str, file_name: str, make: Callable[[], bytes | str]) -> str:
    """Replace the actor's offer at `place` (a button in one tab), and return its token."""
    token, moment = digest(place)[:32], time.monotonic()
    with _lock:
        for key in [key for key, each in _offers.items() if each.expires < moment]:
            del _offers[key]
        _offers[actor.login, token] = _Offer(file_name, make, moment + OFFER_LIFE_S)
    return token


def fetch(actor: Actor, token: str) -> Upload:
    offered = _offers.get((actor.login, token))
    if offered is None:
        raise NotFoundError("This download has expired. Reload the page and try again.")
    content = offered.make()
    with acting(actor, Role.VIEWER) as session:
        audit.record(session, actor.id, audit.Action.EXPORT, f"download {token}")
    # The byte-order mark makes Excel read a CSV as UTF-8.
    return Upload(offered.file_name, content.encode("utf-8-sig") if isinstance(content, str) else content)
