"""One outcome for every row of a table: the analysis behind the page, the command and the API."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from medcore.errors import InputError
from medcore.fna.arrays import Floats
from medcore.fna.features import Origin
from medcore.fna.model import AT_ODDS_SDS, MAGNIFICATIONS, SLIPS, Call, Model
from medcore.fna.table import MassTable

REMOTE = (
    "Far outside both hyperspheres: unlike any mass that the model has seen. Most such masses are cancers; "
    "review it first, and check its values."
)
AT_ODDS = (
    "{} is at odds with the row's other values, unlike any mass that the model has seen. Check it for a "
    "slip; if it is right, review this mass first, since most unusual masses are cancers."
)
SCALE_DEPENDENT = (
    f"The call would change at another magnification (×{min(MAGNIFICATIONS)} to ×{max(MAGNIFICATIONS)}, "
    "or what its shape suggests), and this laboratory's magnification is not confirmed."
)
_WRONG_ORIGIN = {
    Origin.TABLE: "Measured from a micrograph: only a local model trained on such rows may score it.",
    Origin.MICROGRAPH: "This model scores only rows that were measured from a micrograph in MedCore.",
}
_ROWS_TO_JUDGE_SCALE = 10
_OTHER_UNITS = 1.6  # a table whose lengths are this many times too large or small is in other units


@dataclass(frozen=True)
class Analysis:
    """A table's results.

    Attributes
    ----------
    rows : pandas.DataFrame
        In input order: ``id``, ``status`` (ok or withheld), ``reason``, ``p_malignant`` (NaN if withheld),
        ``call``, ``training_case`` and ``unlike_training``.
    notices : tuple of str
    checked : bool
        Whether calls were made without the magnification guard.
    """

    rows: pd.DataFrame
    notices: tuple[str, ...]
    checked: bool


def analyse(table: MassTable, model: Model, *, checked: bool = False) -> Analysis:
    """Score every sound row of `table`, and say why each other row has no result.

    Parameters
    ----------
    table : MassTable
    model : Model
    checked : bool
        The laboratory has checked `model` on its own confirmed cases, which lifts the magnification guard.

    Raises
    ------
    InputError
        If the table's lengths are plainly in other units.
    """
    reason = np.array(table.faults, object)
    reason[table.sound & (table.from_micrograph != (model.origin == Origin.MICROGRAPH))] = _WRONG_ORIGIN[
        model.origin
    ]
    usable = reason == ""
    features = table.features[usable]
    scale_notices = _judge_scale(features, model)
    checked = checked and not scale_notices
    scores = model.score(features, checked=checked)
    reason[usable] = np.array(["", SCALE_DEPENDENT, REMOTE], object)[
        np.where(scores.remote, 2, scores.scale_dependent)
    ]
    remote = np.flatnonzero(usable)[scores.remote]
    for row, surprise in zip(remote, model.surprise(table.features[remote]), strict=True):
        if surprise.max() > AT_ODDS_SDS:
            reason[row] = AT_ODDS.format(SLIPS[surprise.argmax()])
    calls = np.array([call.value for call in Call], object)[scores.leaning.astype(int) + 1]

    rows = pd.DataFrame(
        {"id": table.ids, "status": "withheld", "reason": reason.tolist(), "p_malignant": np.nan}
    )
    rows = rows.assign(call="", training_case=False, unlike_training=False)
    rows.loc[usable, "status"] = np.where(scores.remote, "withheld", "ok")
    rows.loc[usable, "p_malignant"] = np.where(scores.remote, np.nan, scores.probability)
    rows.loc[usable, "call"] = np.where(scores.remote, "", calls)
    rows.loc[usable, "training_case"] = scores.seen
    rows.loc[usable, "unlike_training"] = scores.remote
    notices = table.notices + scale_notices
    if seen := int(scores.seen.sum()):
        notices += (f"Rows that are among the model's own training cases: {seen}. Their results flatter it.",)
    return Analysis(rows, notices, checked)


def _judge_scale(features: Floats, model: Model) -> tuple[str, ...]:
    if len(features) < _ROWS_TO_JUDGE_SCALE:
        return ()
    scale = float(np.median(model.apparent_magnification(features)))
    finding = f"Lengths are about {scale:.2g} times what the model expects for nuclei of these shapes"
    if not 1 / _OTHER_UNITS < scale < _OTHER_UNITS:
        raise InputError(
            f"{finding}: the table was rescaled, or is in other units or at another magnification. "
            "Bring the original measurements, or train a local model on confirmed cases."
        )
    if not min(MAGNIFICATIONS) < scale < max(MAGNIFICATIONS):
        return (f"{finding}. Check the magnification; calls that depend on it are inconclusive.",)
    return ()
