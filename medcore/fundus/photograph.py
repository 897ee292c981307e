"""From a file's bytes to a result, and from a result to a table row: the same for every interface."""

import logging

from medcore.fundus import WORKING_SIDE, analyse
from medcore.fundus.referral import EyeCase, Lines, assess
from medcore.fundus.result import Eye, EyeResult, Method
from medcore.fundus.rim import ddls, rim_order
from medcore.intake.image import Photo, read_image

Row = dict[str, str]

RESULT_COLUMNS = (
    *("status", "reason", "eye", "vcdr", "vcdr_low", "vcdr_high", "refer", "criteria"),
    *("hcdr", "area_cdr", "narrowest_rim", "narrowest_hour", "ddls", "rim_order"),
)
_FAILED = "The analysis failed on this photograph. Retake it, or draw the outlines by hand."


def analyse_file(data: bytes, method: Method = Method.NETWORK) -> tuple[Photo, EyeResult]:
    """Decode a file at the working size and analyse it.

    Raises
    ------
    InputError
        If the file is not a readable photograph.
    """
    photo = read_image(data, min_side=WORKING_SIDE)
    try:
        return photo, analyse(photo.pixels, method, size=photo.size)
    except Exception:  # One strange picture must cost a batch only its own row.
        logging.getLogger(__name__).exception("A fundus analysis failed")
        return photo, EyeResult.ungradable(photo.size, method, _FAILED)


def result_row(case: EyeCase, lines: Lines) -> Row:
    """Return the `RESULT_COLUMNS` that have a value for one photograph, judged on its own."""
    result, eye = case.result, case.eye or case.automatic.eye
    measures = result.measures
    if measures is None:
        return {"status": "ungradable", "reason": result.reason, "eye": case.eye or ""}
    referral = assess([EyeCase(result, findings=case.findings)], lines)
    ratios = {name: getattr(measures, name) for name in ("vcdr", "hcdr", "area_cdr", "narrowest_rim")}
    ratios |= dict(zip(("vcdr_low", "vcdr_high"), result.vcdr_interval or (), strict=False))
    return {name: f"{value:.3f}" for name, value in ratios.items()} | {
        "status": "ok",
        "eye": eye or "",
        "refer": referral.outcome.value,
        "criteria": "; ".join(criterion.text for criterion in referral.criteria),
        "narrowest_hour": str(measures.narrowest_hour),
        "ddls": str(ddls(measures, case.findings.disc_mm)),
        "rim_order": rim_order(measures, Eye(eye)) if eye else "",
    }


def unreadable_row(reason: str) -> Row:
    """Return the row of a file that is not a readable photograph."""
    return {"status": "unreadable", "reason": reason}
