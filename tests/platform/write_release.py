"""Freeze a small clinic written by this release: `python -m tests.platform.write_release`.

Run it once for each release, and never rewrite an earlier release's files.
"""

import json
import lzma
from datetime import date
from importlib.metadata import version
from pathlib import Path

from pydantic_core import to_jsonable_python

from benchmarks import examples
from benchmarks.scratch_clinic import PASSWORD, new_cookie, scratch_clinic
from clinic import backups, cases, drafts, filing, logins, settings
from clinic.access import ClinicSettings
from clinic.methods import KINDS, method
from clinic.records import Filing, PatientDetails
from medcore.fundus.referral import Lines

RELEASES = Path(__file__).with_name("releases")


def main():
    with scratch_clinic() as folder:
        actor = logins.identify(new_cookie("admin"))
        settings.store(actor, ClinicSettings(name="Test clinic", idle_minutes=30))
        settings.store(actor, Lines(vcdr=0.65))
        patient = PatientDetails("007", "Zażółć Проверка", date(1960, 1, 2))
        uploads = {kind: examples.upload(kind) for kind in KINDS} | {
            "fundus": examples.fundus_photograph(700, 700)
        }
        for kind in KINDS:
            blank = Filing(patient=patient, taken_on=date(2026, 12, 1), notes="A note.")
            (case_id,) = filing.submit(actor, kind, [uploads[kind]], examples.options(kind), blank)
            cases.sign(actor, case_id, 1, PASSWORD, decision=next(iter(method(kind).decisions)))
            cases.confirm_outcome(actor, case_id, 2, next(iter(method(kind).confirmations)), "A source.")
        cases.move(actor, 1, 3, PatientDetails("008"), "Misfiled.", PASSWORD)
        drafts.reopen(actor, 2, 3)
        records = [
            cases.get(actor, case_id, change.number)
            for case_id in range(1, len(KINDS) + 1)
            for change in cases.changes(actor, case_id)
        ]
        logins.sign_out(actor)
        backups.back_up(copy := folder / "copy.db")
        for suffix, data in (
            ("db", copy.read_bytes()),
            ("json", json.dumps(to_jsonable_python(records)).encode()),
        ):
            with lzma.open(RELEASES / f"{version('medcore')}.{suffix}.xz", "xb") as file:
                file.write(data)


if __name__ == "__main__":
    main()
