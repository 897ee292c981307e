"""How a draft's outlines were found, and the choice of method."""

import streamlit as st

from clinic import files
from clinic.drafts import Draft
from clinic.methods.fundus import entries
from medcore.fundus import WORKING_SIDE
from medcore.fundus.result import Method
from medcore.fundus.stages import stage_pictures
from medcore.intake.image import display_jpeg, read_image
from pages.widgets import fields, parts
from pages.widgets.fundus import start
from pages.widgets.session import actor

_STAGES_IN_A_ROW = 4


def show(draft: Draft, names: dict[str, str]) -> None:
    method = entries.method_of(draft)
    start.choose_method(
        method,
        **fields.stored(f"method-{draft.id}", lambda new: entries.change_method(actor(), draft, Method(new))),
    )
    for slot, name in names.items():
        file = draft.files[slot]
        pictures = _stages(file.id, method)
        key_words = (
            "in the maps, orange is inside and blue is outside" if pictures else "no disc was outlined"
        )
        parts.text(f"{name}: {key_words}.", muted=True)
        for first in range(0, len(pictures), _STAGES_IN_A_ROW):
            for column, (caption, jpeg) in zip(st.columns(_STAGES_IN_A_ROW), pictures[first:], strict=False):
                with column:
                    parts.picture(jpeg, caption, caption=True)


@st.cache_data(max_entries=4, ttl=600, show_spinner=False, scope="session")
def _stages(file_id: str, method: Method) -> list[tuple[str, bytes]]:
    photo = read_image(files.read(actor(), file_id).data, min_side=WORKING_SIDE)
    pictures = stage_pictures(photo.pixels, method, photo.size[0] / photo.pixels.shape[1])
    return [(caption, display_jpeg(pixels)) for caption, pixels in pictures]
