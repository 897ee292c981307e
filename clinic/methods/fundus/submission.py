"""A case that arrives through the HTTP API."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Literal

from pydantic import BaseModel

from clinic import settings
from clinic.method import parse_options
from clinic.methods.fundus import entries
from clinic.records import Filing, Json, Upload
from medcore.errors import InputError
from medcore.fundus.referral import Findings, Lines
from medcore.fundus.result import Eye, Method


class _Stated(BaseModel, extra="forbid"):
    eye: Eye | None = None
    pressure: float | None = None
    disc_mm: float | None = None
    haemorrhage: bool = False
    nerve_fibre_defect: bool = False


class _Options(BaseModel, extra="forbid"):
    method: Literal["network", "superpixel"] = "network"
    photographs: list[_Stated] = []


def submit(uploads: Sequence[Upload], options: Json, blank: Filing) -> Filing:
    """Analyse one patient's photographs as the page would."""
    chosen = parse_options(_Options, options)
    if len(uploads) not in (1, 2):
        raise InputError(f"Send one photograph, or one of each eye; {len(uploads)} arrived.")
    if len(chosen.photographs) not in (0, len(uploads)):
        raise InputError("Give one item in `photographs` for each file, or none.")
    statements = chosen.photographs or [_Stated()] * len(uploads)
    read = [
        _entry(slot, upload, stated, Method(chosen.method))
        for (slot, upload), stated in zip(entries.slots_for(uploads).items(), statements, strict=True)
    ]
    if obstacle := entries.obstacle(read):
        raise InputError(obstacle)
    return entries.filing(read, entries.screen(read, settings.load(Lines)), blank)


def _entry(slot: str, upload: Upload, stated: _Stated, method: Method) -> entries.Entry:
    findings = Findings(**stated.model_dump(exclude={"eye"}))
    details = entries.analysed(upload, method) | {"findings": asdict(findings)}
    entry = entries.Entry(slot, upload, details | ({"eye": stated.eye} if stated.eye else {}))
    if entry.unreadable:
        raise InputError(f"{upload.name}: {entry.unreadable}")
    if stated.eye and entry.tags.eye not in (None, stated.eye):
        raise InputError(
            f"{upload.name}: its DICOM tag says {entry.tags.eye}, not {stated.eye}. Check the eye."
        )
    return entry
