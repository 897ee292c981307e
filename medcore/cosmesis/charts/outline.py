"""The landmarks and a measure's lines, on the photograph or on their own."""

import base64
from collections.abc import Sequence

import altair as alt
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from medcore import palette
from medcore.cosmesis.charts.canvas import Canvas
from medcore.cosmesis.marking import Marking
from medcore.cosmesis.measures import measured_curves
from medcore.cosmesis.overlays import overlays
from medcore.intake.image import display_jpeg

MARGIN = 0.08  # round the landmarks, as a fraction of their extent


def outline_chart(
    marking: Marking,
    names: Sequence[str] = ("LBC",),
    image: NDArray[np.uint8] | None = None,
    width: int = 330,
) -> alt.LayerChart:
    """Draw the straightened landmarks with the lines of the measures `names`, over `image` if it is given."""
    landmarks = marking.straightened()
    curves = measured_curves(landmarks)
    dots = [point for point in (landmarks.notch, landmarks.right.nipple, landmarks.left.nipple) if point]
    everything = np.vstack([*curves, dots])
    margin = MARGIN * np.ptp(everything, axis=0).max()
    left, top = (everything.min(axis=0) - margin).astype(int).tolist()
    right, bottom = (everything.max(axis=0) + margin).astype(int).tolist()
    height = round(width * (bottom - top) / (right - left))
    x, y = (
        {"scale": {"domain": ends, "nice": False, "zero": False}, "axis": None}
        for ends in ([left, right], [bottom, top])
    )
    canvas = Canvas(width, height, x, y)
    if image is not None:
        shown = (
            Image.fromarray(image)
            .rotate(-marking.straighten, Image.Resampling.BILINEAR)
            .crop((left, top, right, bottom))
        )
        url = "data:image/jpeg;base64," + base64.b64encode(display_jpeg(np.asarray(shown), 900)).decode()
        canvas.background(((left + right) / 2, (top + bottom) / 2), url)
    guide = palette.GREY if image is None else "white"
    for curve in curves:
        canvas.line(curve, palette.BLUE if image is None else palette.SKY, 2)
    strokes = overlays(landmarks)
    for stroke in (stroke for name in names for stroke in strokes.get(name, ())):
        if stroke.style == "area":
            canvas.area(stroke.points, palette.ORANGE, 0.45)
        elif stroke.style == "length":
            canvas.line(stroke.points, palette.VERMILION, 3.5)
        else:
            canvas.line(stroke.points, guide, 1, strokeDash=[4, 3])
    canvas.dots(dots, palette.BLUE, 60)
    for letter, curve in zip("RL", curves, strict=True):
        canvas.text((curve[0, 0], top + margin), letter, halo=True, fontWeight="bold")
    return canvas.chart(f"The breasts' outlines with the lines of {', '.join(names)}")
