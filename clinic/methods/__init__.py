"""The registered methods."""

import importlib

from clinic.method import Method
from medcore.errors import InputError

# Each kind has `clinic/methods/<kind>`, `pages/<kind>.py` and `pages/widgets/<kind>/`.
KINDS: list[str] = ["fna", "fundus", "cosmesis"]


def method(kind: str) -> Method:
    if kind not in KINDS:
        raise InputError(f"The kind of case must be one of: {', '.join(KINDS)}.")
    return importlib.import_module(f"{__name__}.{kind}").METHOD


def all_methods() -> list[Method]:
    return [method(kind) for kind in KINDS]
