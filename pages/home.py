"""What to do next, and the recent cases."""

import streamlit as st

from clinic import drafts, history, settings
from clinic.access import ClinicSettings
from clinic.methods import KINDS, all_methods, method
from pages.widgets import case_list, parts, workspace
from pages.widgets.session import actor

SHOWN = 6

parts.title("Home", settings.load(ClinicSettings).name)
if actor().can_edit:
    cards = st.container(key="methods").columns(len(KINDS), border=True)
    for column, each in zip(cards, all_methods(), strict=True):
        with column:
            st.page_link(
                f"pages/{each.kind}.py",
                label=f"**{each.title}**",
                icon=each.icon,
                query_params={"draft": "new"},
            )
            parts.text(each.bring, muted=True)

    if unsaved := [draft for draft in drafts.unsaved(actor()) if draft.kind in KINDS]:
        st.header("Unsaved work")
    for draft in unsaved[:SHOWN]:
        with st.container(horizontal=True, vertical_alignment="center"):
            label = f"Continue: {method(draft.kind).title}"
            st.page_link(
                f"pages/{draft.kind}.py",
                label=label,
                icon=":material/edit:",
                query_params={"draft": draft.id},
            )
            parts.text(workspace.describe(draft), muted=True)

if waiting := history.unsigned_count(actor()):
    st.header(f"Awaiting signature: {waiting:,}")
    case_list.show(history.worklist(actor(), size=SHOWN // 2).cases, "waiting", with_priority=True)
    if waiting > SHOWN // 2:
        st.page_link("pages/worklist.py", label="Open the worklist", icon=":material/arrow_forward:")

st.header("Recent cases")
if recent := history.search(actor(), history.CaseFilter(), size=SHOWN).cases:
    case_list.show(recent, "recent")
else:
    parts.notice("No cases yet." + (" Choose a kind above; each has an example." if actor().can_edit else ""))
