"""A draft's photographs. Each file's result and edits are kept in its `details`."""

import base64
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property
from itertools import count

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from clinic import drafts, files, settings
from clinic.access import Actor
from clinic.drafts import Draft
from clinic.methods.fundus import screening
from clinic.methods.fundus.screening import PHOTOGRAPH, Photograph, Screening
from clinic.records import Filing, Json, PatientDetails, StoredFile, Upload
from clinic.text import fold
from medcore.errors import InputError
from medcore.fundus import model_version
from medcore.fundus.matching import tags_from_name
from medcore.fundus.overlay import overlay
from medcore.fundus.photograph import analyse_file
from medcore.fundus.referral import Lines
from medcore.fundus.result import Eye, EyeResult, Method
from medcore.intake.image import ImageTags, display_jpeg

THUMBNAIL_PX = 128
_STORED_TOGETHER = 4  # results to a transaction, and to a step of the progress bar
_TAGS = TypeAdapter(ImageTags)


@dataclass(frozen=True)
class Entry:
    """One file of a draft, with what its tags, its name and its anatomy say."""

    slot: str
    file: StoredFile | Upload
    details: Json

    @property
    def unreadable(self) -> str:
        """Why the file is not a photograph, or ""."""
        return self.details.get("unreadable", "")

    @property
    def waiting(self) -> bool:
        return "automatic" not in self.details and not self.unreadable

    @cached_property
    def photograph(self) -> Photograph:
        return PHOTOGRAPH.validate_python(self.details)

    @cached_property
    def tags(self) -> ImageTags:
        return _TAGS.validate_python(self.details.get("tags", {}))

    @cached_property
    def name_tags(self) -> ImageTags:
        return tags_from_name(self.file.name)

    @property
    def eye_witnesses(self) -> dict[str, Eye]:
        """The eye that each source names."""
        said = {
            "the DICOM tag": self.tags.eye,
            "the anatomy": self.photograph.automatic.eye,
            "the file name": self.name_tags.eye,
        }
        return {source: Eye(eye) for source, eye in said.items() if eye}

    @property
    def likely_eye(self) -> Eye | None:
        """The confirmed eye, else the one that every source agrees on."""
        named = set(self.eye_witnesses.values())
        return self.photograph.eye or (named.pop() if len(named) == 1 else None)

    @property
    def eye_question(self) -> str:
        """A sentence if the sources, or the clinician and a source, name different eyes."""
        witnesses, confirmed = self.eye_witnesses, self.photograph.eye
        if len({*witnesses.values(), confirmed} - {None}) < 2:
            return ""
        said = [f"{source} says {eye.label.lower()}" for source, eye in witnesses.items() if eye != confirmed]
        return f"Check the eye: {', '.join(said)}."

    @property
    def patient(self) -> PatientDetails:
        """The patient as typed in a batch, else from the DICOM tags, else from the file's name."""
        tags = self.tags
        identifier = self.details.get("patient", tags.patient_id or self.name_tags.patient_id)
        if fold(identifier) == fold(tags.patient_id):
            return PatientDetails(identifier, tags.patient_name, tags.birth_date)
        return PatientDetails(identifier)

    @property
    def taken_on(self) -> date | None:
        """The day as chosen in a batch, else from the file's tags, else from its name."""
        chosen = self.details.get("taken_on")
        return date.fromisoformat(chosen) if chosen else self.tags.taken_on or self.name_tags.taken_on


def of_draft(draft: Draft) -> dict[str, Entry]:
    """Return a draft's entries by slot. A reopened case's start from what was stored."""
    stored = screening.stored_fields(draft.correcting) if draft.correcting else {}
    return {
        slot: Entry(slot, file, stored.get(slot, {}) | file.details) for slot, file in draft.files.items()
    }


def lines_for(draft: Draft) -> Lines:
    """Return the clinic's lines; a correction keeps those that its case was judged by."""
    return screening.of_case(draft.correcting).referral.lines if draft.correcting else settings.load(Lines)


def method_of(draft: Draft) -> Method:
    stored = screening.of_case(draft.correcting).photographs.values() if draft.correcting else ()
    return Method(draft.state.get("method") or next((p.automatic.method for p in stored), Method.NETWORK))


def slots_for(uploads: Sequence[Upload], draft: Draft | None = None) -> dict[str, Upload]:
    """Give each upload a slot that neither the draft nor the case that it corrects is using."""
    taken = {*draft.files, *(draft.correcting.files if draft.correcting else ())} if draft else set()
    free = (slot for number in count(1) if (slot := f"photo-{number:03}") not in taken)
    return dict(zip(free, uploads, strict=False))


def analysed(upload: Upload, method: Method) -> Json:
    """Return a new file's details: its result, or why it cannot be read."""
    try:
        photo, result = analyse_file(upload.data, method)
    except InputError as error:
        return {"unreadable": str(error)}
    thumbnail = display_jpeg(overlay(photo.pixels, result, THUMBNAIL_PX))
    details = {
        "automatic": result,
        # A DICOM eye was entered at the camera, so it counts as confirmed unless the anatomy disagrees.
        "eye": photo.tags.eye if result.eye in (None, photo.tags.eye) else None,
        # Most JPEGs do not name their camera, but another camera nearly always has another frame size.
        "camera": photo.tags.camera or "{} × {} pixels".format(*photo.size),
        "model_version": model_version(method),
        "tags": photo.tags,
        "thumbnail": base64.b64encode(thumbnail).decode(),
    }
    return to_jsonable_python(details)


def analyse_waiting(actor: Actor, draft_id: str, progress: Callable[[int, int], None] | None = None) -> None:
    """Analyse each of a draft's files that has no result yet."""
    draft = drafts.get(actor, draft_id)
    waiting = [slot for slot, entry in of_draft(draft).items() if entry.waiting]
    for start in range(0, len(waiting), _STORED_TOGETHER):
        if progress:
            progress(len(draft.files) - len(waiting) + start, len(draft.files))
        details = {
            slot: analysed(files.read(actor, draft.files[slot].id), method_of(draft))
            for slot in waiting[start : start + _STORED_TOGETHER]
        }
        drafts.update(actor, draft_id, details=details)


def change_method(actor: Actor, draft: Draft, method: Method) -> None:
    """Analyse a draft's photographs again. The clinician's outlines, eye and findings stay."""
    details = {slot: analysed(files.read(actor, file.id), method) for slot, file in draft.files.items()}
    for each in details.values():
        each.pop("eye", None)
    drafts.update(actor, draft.id, {"method": method.value}, details=details)


def edit(actor: Actor, draft_id: str, slot: str, **fields: object) -> None:
    """Set fields of a `Photograph`, or a batch's `patient`, `taken_on`, `left_out` or `eye_unknown`."""
    drafts.update(actor, draft_id, details={slot: to_jsonable_python(fields)})


def correct(actor: Actor, draft_id: str, entry: Entry, disc: list, cup: list) -> None:
    """Keep the clinician's outlines beside the automatic ones."""
    corrected = EyeResult.from_outlines(entry.photograph.automatic.size, Method.CLINICIAN, disc, cup)
    if not corrected.cup and cup:
        raise InputError(
            "The cup lies outside the disc, so that change was not kept. Draw the cup inside it."
        )
    edit(actor, draft_id, entry.slot, corrected=corrected)


def screen(entries: Iterable[Entry], lines: Lines) -> Screening:
    return screening.screen({entry.slot: entry.photograph for entry in entries}, lines)


def patients_named(entries: Iterable[Entry]) -> set[str]:
    """Return the distinct patients that the files' tags and names suggest."""
    return {fold(entry.patient.identifier) for entry in entries} - {""}


def obstacle(entries: Sequence[Entry]) -> str:
    """Return why these photographs cannot be one case, or ""."""
    eyes = [entry.photograph.eye for entry in entries]
    if len({fold(entry.tags.patient_id) for entry in entries} - {""}) > 1:
        return "The DICOM tags name two different patients. Remove one photograph."
    if len(entries) == 2 and eyes[0] and eyes[0] == eyes[1]:
        return f"Both photographs are marked {eyes[0].label.lower()}. Correct one, or remove it."
    return ""


def filing(entries: Sequence[Entry], screened: Screening, blank: Filing | None = None) -> Filing:
    """Return the case to save. What `blank` leaves empty comes from the files."""
    blank = blank or Filing()
    tagged_first = sorted(entries, key=lambda entry: not entry.tags.patient_id)
    named = next((entry.patient for entry in tagged_first if entry.patient.identifier), blank.patient)
    return replace(
        blank,
        assessment=screened.assessment(),
        files={entry.slot: entry.file for entry in entries},
        patient=blank.patient if blank.patient.identifier else named,
        side=screened.side,
        taken_on=blank.taken_on or next((entry.taken_on for entry in entries if entry.taken_on), None),
        named_in_files=tuple(entry.tags.patient_id for entry in entries),
    )


@cache
def example() -> Upload:
    """Return scikit-image's public-domain photograph of a left eye (Mikael Häggström, 2014)."""
    from skimage.data import retina

    return Upload("example.jpg", display_jpeg(retina()))
