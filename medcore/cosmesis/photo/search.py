"""Rough positions of a pair of breasts, from matching typical contours against oriented edges."""

import cv2
import numpy as np

from medcore.cosmesis.photo import shape
from medcore.cosmesis.photo.pixels import Floats, Image, View, blur, gradient, log_colour, normals, saturate

SPAN_PX = 56  # each size is searched in a view where both breasts span this many pixels
SPANS = 1.05 / 1.13 ** np.arange(13)  # tried, as shares of the photograph's width
ORIENTATIONS = 12
BUSY_COST = 0.5
HALF_EDGE = 0.012  # change of log lightness per pixel that counts as half an edge


def candidates(image: Image, count: int) -> list[Floats]:
    """Return up to `count` pairs of contours, (2, 17, 2) in pixels, best first."""
    found = []
    for span in SPANS * min(image.shape[1], 1.5 * image.shape[0]):
        view = View.of(image, span / SPAN_PX / 2)
        for score, contours in _matches(_oriented_edges(log_colour(view.pixels)[..., 0])):
            found.append((score, view.to_photo(2 * contours)))
    found.sort(key=lambda match: -match[0])
    distinct: list[Floats] = []
    for _, contours in found:
        if all(np.abs(contours - other).mean() > 0.03 * np.ptp(other[..., 0]) for other in distinct):
            distinct.append(contours)
    return distinct[:count]


def _oriented_edges(light: Floats) -> Floats:
    # Taken at twice the search's resolution, so that a thin crease is not averaged away.
    dx, dy = gradient(blur(light, 0.7))
    dx, dy = dx - blur(dx, 3), dy - blur(dy, 3)  # the slow shading of a curved surface is no edge
    power = blur(dx * dx + dy * dy, 1.5)[::2, ::2] + 1e-9
    # Doubling the angle makes the two flanks of a crease agree, and makes texture cancel.
    cos, sin = blur(dx * dx - dy * dy, 1.5)[::2, ::2] / power, blur(2 * dx * dy, 1.5)[::2, ::2] / power
    angles = np.linspace(0, 2 * np.pi, ORIENTATIONS, endpoint=False, dtype=np.float32)[:, None, None]
    alignment = np.maximum(cos * np.cos(angles) + sin * np.sin(angles), 0) ** 2
    return alignment * saturate(np.sqrt(power), HALF_EDGE)


def _matches(edges: Floats) -> list[tuple[float, Floats]]:
    height, width = edges.shape[1:]
    padded = np.pad(edges, ((0, 0), (SPAN_PX, SPAN_PX), (SPAN_PX, SPAN_PX)))
    right = shape.templates() * SPAN_PX / shape.WIDTH_MM
    sides = np.stack([right, right * (-1, 1)])
    across = normals(sides)
    bins = (
        np.round(np.arctan2(across[..., 1], across[..., 0]) / np.pi * ORIENTATIONS).astype(int) % ORIENTATIONS
    )
    columns, rows = np.moveaxis(np.round(sides).astype(int) + SPAN_PX, -1, 0)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (height, width), axis=(1, 2))
    scores = np.zeros((*sides.shape[:2], height, width), np.float32)
    for point in np.flatnonzero(shape.VISIBILITY):
        scores += (
            np.float32(shape.VISIBILITY[point])
            * windows[bins[..., point], rows[..., point], columns[..., point]]
        )

    # Each breast picks its own template; they share only the top of the cleavage.
    both = np.sqrt(scores.max(axis=1).prod(axis=0)) / shape.VISIBILITY.sum()
    # The skin above the folds is smooth, unlike a curtain or the shoulders against a wall.
    busy = cv2.boxFilter(
        edges.max(axis=0), -1, (SPAN_PX * 3 // 4, SPAN_PX // 4), anchor=(SPAN_PX * 3 // 8, SPAN_PX // 8)
    )
    both -= BUSY_COST * busy
    ys, xs = np.nonzero(both == cv2.dilate(both, np.ones((7, 7))))
    best = np.argsort(-both[ys, xs])[:2]
    return [
        (both[y, x], sides[[0, 1], scores[:, :, y, x].argmax(axis=1)] + (x, y))
        for y, x in zip(ys[best], xs[best], strict=True)
    ]
