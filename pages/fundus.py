"""Glaucoma screening from fundus photographs."""

from clinic.methods.fundus import KIND, METHOD
from pages.widgets import workspace
from pages.widgets.fundus import batch, single, start

draft = workspace.current(KIND)
workspace.header(METHOD.title, draft)
if draft is None:
    start.show()
    workspace.unsaved(KIND)
elif draft.state.get(start.BATCH):
    batch.show(draft)
else:
    single.show(draft)
