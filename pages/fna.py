"""Breast FNA: from a table, a typed mass or a micrograph to a probability of malignancy."""

from clinic.methods.fna import METHOD
from clinic.methods.fna.scoring import MICROGRAPH
from pages.widgets import workspace
from pages.widgets.fna import batch, micrograph, single, start, work

draft = workspace.current(METHOD.kind)
workspace.header(METHOD.title, draft)

if draft is None:
    start.show()
    workspace.unsaved(METHOD.kind)
elif MICROGRAPH in draft.files:
    micrograph.show(draft)
elif draft.correcting or len(work.table_of(draft).ids) == 1:
    single.show(draft)
else:
    batch.show(draft)
