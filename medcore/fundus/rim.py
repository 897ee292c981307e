"""Clinical scales read from the rim. They are shown to the clinician and never decide a referral."""

import numpy as np

from medcore.fundus.geometry import ABSENT_RIM, RAYS, Measures
from medcore.fundus.result import Eye

AVERAGE_DISC_MM = (1.5, 2.0)  # the disc heights for which DDLS stages are defined
_RIM_STAGES = (0.4, 0.3, 0.2, 0.1)  # least rim over disc diameter for stages 1 to 4
_ABSENT_STAGES = (45, 90, 180, 270)  # most degrees without rim for stages 6 to 9
_NORMAL_LIMIT_MM, _NORMAL_LIMIT_VCDR = (1.2, 1.9), (0.60, 0.75)  # Crowston et al., 2004


def ddls(measures: Measures, disc_mm: float | None = None) -> int:
    """Return the Disc Damage Likelihood Scale's stage, 1 to 10.

    A small disc is staged one higher and a large one lower. Without `disc_mm` the disc counts as average.
    """
    absent_degrees = sum(width < ABSENT_RIM for width in measures.rim) * 360 / RAYS
    if absent_degrees:
        stage = 6 + sum(absent_degrees > limit for limit in _ABSENT_STAGES)
    else:
        stage = 1 + sum(round(measures.narrowest_rim, 2) < limit for limit in _RIM_STAGES)
    if disc_mm is not None:
        stage += (disc_mm < AVERAGE_DISC_MM[0]) - (disc_mm > AVERAGE_DISC_MM[1])
    return min(max(stage, 1), 10)


def sector_hours(eye: Eye) -> dict[str, int]:
    """Return the clock hour of each sector in a photograph of `eye`, in ISNT order."""
    nasal = 3 if eye is Eye.OD else 9
    return {"Inferior": 6, "Superior": 12, "Nasal": nasal, "Temporal": 12 - nasal}


def rim_order(measures: Measures, eye: Eye) -> str:
    """Return the sectors' initials from the widest rim to the narrowest: "ISNT" when the rule holds."""
    widths = {name[0]: round(measures.rim_around(hour), 2) for name, hour in sector_hours(eye).items()}
    return "".join(sorted(widths, key=lambda initial: -widths[initial]))


def normal_vcdr_limit(disc_mm: float) -> float:
    """Return the upper limit of a normal vertical CDR for a disc of this height."""
    return float(np.interp(disc_mm, _NORMAL_LIMIT_MM, _NORMAL_LIMIT_VCDR))
