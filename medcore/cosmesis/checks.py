"""Doubts about a photograph's scale, tilt and sides, which a person has to settle."""

import math

from medcore.cosmesis.landmarks import Landmarks
from medcore.cosmesis.measures import Measurement

PLAUSIBLE_DEPTH_CM = (17.0, 35.0)  # notch to lowest contour; BCCT.core's 120 patients span 18 to 33
MIDLINE_TILT_DEGREES = 3.0  # adds about 1 cm of LBC
ARMPIT_TILT_DEGREES = 5.0  # wider, as a contour's end is placed less exactly than a skin mark


def scale_doubt(measurement: Measurement) -> str | None:
    """Return a sentence if the scale would make the patient implausibly small or large."""
    low, high = PLAUSIBLE_DEPTH_CM
    if low <= measurement.depth_cm <= high:
        return None
    return (
        f"The scale looks wrong: it puts the lower contours {measurement.depth_cm:.0f} cm below the notch, "
        f"where {low:.0f} to {high:.0f} cm is usual."
    )


def side_doubt(landmarks: Landmarks) -> str | None:
    """Return a sentence if the sides are swapped, since the treated side would then be wrong."""
    if landmarks.right.contour[0][0] < landmarks.left.contour[0][0]:
        return None
    return "The right breast is marked on the picture's right, which is correct only in a mirror image."


def tilt_doubt(landmarks: Landmarks) -> str | None:
    """Return a sentence if the midline, or without a mark the line between the armpits, is clearly tilted."""
    if landmarks.mark:
        (x0, y0), (x1, y1) = landmarks.notch, landmarks.mark
        degrees, limit = math.degrees(math.atan2(abs(x1 - x0), abs(y1 - y0))), MIDLINE_TILT_DEGREES
        line = "The line from notch to scale mark"
    else:
        (x0, y0), (x1, y1) = landmarks.right.contour[0], landmarks.left.contour[0]
        degrees, limit = math.degrees(math.atan2(abs(y1 - y0), abs(x1 - x0))), ARMPIT_TILT_DEGREES
        line = "The line between the armpits"
    if degrees < limit:
        return None
    return f"{line} is tilted by {degrees:.0f}°, and a tilted camera counts as asymmetry."
