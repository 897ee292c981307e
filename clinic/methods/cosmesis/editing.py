"""What a clinician can do to a visit's draft. Each step stores the visit with the result that follows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from clinic import drafts
from clinic.access import Actor
from clinic.drafts import Draft
from clinic.methods.cosmesis import graders, photographs
from clinic.methods.cosmesis.stored import Work
from clinic.records import Json, Upload
from medcore.cosmesis.landmarks import CONTOUR_POINTS, Side
from medcore.cosmesis.marking import Marking
from medcore.cosmesis.photo import retrace
from medcore.cosmesis.visit import GRADED_VIEW, View, Visit, assess, measure_skin

_MARKING = TypeAdapter(Marking)


def attach(actor: Actor, draft_id: str, prepared: photographs.Prepared) -> None:
    """Add a view, or replace it and whatever was marked on it."""
    draft = drafts.get(actor, draft_id)
    visit = replace(_with_marking(Work.of_draft(draft).visit, prepared.view, prepared.marking), consent=True)
    _store(actor, draft, visit, prepared.files, {prepared.view: prepared.details})


def attach_example(actor: Actor, draft_id: str) -> None:
    prepared = photographs.example()
    attach(actor, draft_id, prepared)
    treat(actor, draft_id, side=prepared.details["treated"])


def detach(actor: Actor, draft_id: str, view: View) -> None:
    draft = drafts.get(actor, draft_id)
    visit = _with_marking(Work.of_draft(draft).visit, view, None)
    _store(actor, draft, visit, dict.fromkeys([view, photographs.original_slot(view)]))


def mark(actor: Actor, draft_id: str, view: View, edited: Json, to_retrace: Sequence[Side] = ()) -> None:
    """Take the editor's marking. Any change but the scar's has to be confirmed again."""
    draft = drafts.get(actor, draft_id)
    visit = Work.of_draft(draft).visit
    old, new = visit.markings[view], _MARKING.validate_python(edited)
    landmarks = new.landmarks
    if landmarks and to_retrace:
        image = photographs.pixels(actor, draft.files[view])
        for side in to_retrace:
            breast = landmarks.breast(side)
            before = (
                old.landmarks and len(breast.contour) == CONTOUR_POINTS and old.landmarks.breast(side).contour
            )
            contour = retrace(image, breast.contour[0], breast.contour[-1], before or None)
            landmarks = replace(landmarks, **{side: replace(breast, contour=contour)})  # type: ignore[arg-type]
    confirmed = old.confirmed and (landmarks, new.straighten) == (old.landmarks, old.straighten)
    _store(
        actor,
        draft,
        _with_marking(visit, view, Marking(old.size, landmarks, new.straighten, new.scar, confirmed)),
    )


def confirm(actor: Actor, draft_id: str, view: View, doubts_seen: Sequence[str] = ()) -> None:
    """Confirm a view's landmarks, unless they raise a doubt that the clinician has not been shown."""

    def confirmed(visit: Visit) -> Visit:
        marking = visit.markings[view]
        return _with_marking(
            visit, view, replace(marking, confirmed=set(marking.doubts()) <= set(doubts_seen))
        )

    change(actor, draft_id, confirmed)


def treat(actor: Actor, draft_id: str, **fields: Any) -> None:
    """Set fields of the `Treatment`."""
    change(actor, draft_id, lambda visit: replace(visit, treatment=replace(visit.treatment, **fields)))


def change(actor: Actor, draft_id: str, edit: Callable[[Visit], Visit]) -> None:
    draft = drafts.get(actor, draft_id)
    _store(actor, draft, edit(Work.of_draft(draft).visit))


def _store(
    actor: Actor,
    draft: Draft,
    visit: Visit,
    put: Mapping[str, Upload | None] | None = None,
    details: Mapping[str, Json] | None = None,
) -> None:
    before, grader = Work.of_draft(draft), graders.active()
    marking, treated = visit.markings.get(GRADED_VIEW), visit.treatment.one_side
    skin = before.result.skin
    changed = (marking, treated) != (before.visit.markings.get(GRADED_VIEW), before.visit.treatment.one_side)
    if marking and marking.confirmed and changed:
        skin = measure_skin(photographs.pixels(actor, draft.files[GRADED_VIEW]), marking, treated)
    work = Work(visit, assess(visit, grader, skin), grader.version)
    drafts.update(actor, draft.id, {"work": work.as_json()}, put=put, details=details)


def _with_marking(visit: Visit, view: View, marking: Marking | None) -> Visit:
    markings = {name: each for name, each in (visit.markings | {view: marking}).items() if each}
    return replace(visit, markings=markings)
