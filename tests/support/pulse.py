"""A tiny fourth method. It lets the record be tested alone, and shows what a new method costs."""

import io
import sys
from dataclasses import replace

from PIL import Image

from clinic import drafts, filing, methods
from clinic.method import Figure, Findings, Measure, Method
from clinic.records import Assessment, Filing, PatientDetails, Priority, Upload

WORDS = {"fast": "Fast", "normal": "Normal"}


class Pulse(Method):
    kind, title, icon, bring, schema_version = "pulse", "Pulse", ":material/favorite:", "A pulse.", 1
    outcomes = decisions = confirmations = WORDS
    confirmation_label, submission_help = "ECG", "A file that holds a number."

    def findings(self, case):
        rate = case.result["rate"]
        return Findings([Measure("rate", "Rate", rate, "/min", interval=(rate - 2, rate + 2))], ["At rest."])

    def figures(self, case, files):
        return [Figure(slot, data) for slot, data in files.items() if data.startswith(b"\x89PNG")]

    def agrees(self, outcome, verdict):
        return outcome == verdict

    def submit(self, actor, uploads, options, blank):
        return [replace(blank, assessment=assess(int(uploads[0].data)), files={"trace": uploads[0]})]

    def warm_up(self):
        assess(60)


METHOD = Pulse()


def register(patch):
    patch.setitem(sys.modules, "clinic.methods.pulse", sys.modules[__name__])
    patch.setattr(methods, "KINDS", [*methods.KINDS, "pulse"])


def assess(rate):
    outcome, priority = ("fast", Priority.URGENT) if rate > 100 else ("normal", Priority.ROUTINE)
    return Assessment({}, {"rate": rate}, "pulse-1", outcome, f"{WORDS[outcome]}: {rate} a minute", priority)


def case(patient="P-001", rate=60, **fields):
    patient = PatientDetails(patient) if isinstance(patient, str) else patient
    return Filing(assess(rate), patient=patient, **fields)


def save(actor, patient="P-001", rate=60, *, upload=None, password=None, **fields):
    draft_id = drafts.start(actor, "pulse", {"trace": upload or Upload("trace.txt", str(rate).encode())})
    filed = case(patient, rate, files=drafts.get(actor, draft_id).files, **fields)
    return filing.save(actor, draft_id, [filed], password=password)[0]


def png(**options):
    buffer = io.BytesIO()
    Image.new("RGB", (64, 48), "teal").save(buffer, "PNG", **options)
    return buffer.getvalue()
