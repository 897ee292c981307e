"""The best-fitting ellipse, and its deformation onto the disc's edge."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from medcore.fundus.geometry import OUTLINE_POINTS, Points, resample
from medcore.fundus.superpixel.features import MAP_SIDE, Pixels, Window

_RADII = np.linspace(0.75, 1.25, 41)  # where the edge is sought, as shares of the present radius
_NEARNESS = np.exp(-0.5 * ((_RADII - 1) / 0.15) ** 2)  # prefers the nearer of two edges
_SMOOTHING = (2, 1.5)  # points round the outline, and steps along a radius
_VESSEL = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))  # wider than a vessel, at `MAP_SIDE`
_WINDOW = 1.8  # disc diameters


def fit_ellipse(boundary: Points) -> Points:
    """Return the direct least-squares ellipse (Fitzgibbon et al., 1999, the paper's reference)."""
    centre, axes, degrees = cv2.fitEllipseDirect(boundary.astype(np.float32))
    angles = np.linspace(0, 2 * np.pi, OUTLINE_POINTS, endpoint=False)
    ring = (axes[0] * np.cos(angles) + 1j * axes[1] * np.sin(angles)) / 2 * np.exp(1j * np.radians(degrees))
    return np.column_stack([ring.real, ring.imag]) + centre


def convex_hull(boundary: Points) -> Points:
    """Return the boundary with the notches that vessels leave bridged."""
    return resample(cv2.convexHull(boundary.astype(np.float32)).reshape(-1, 2))


def deform(pixels: Pixels, ellipse: Points) -> Points:
    """Move each point along its radius to where the red channel falls fastest, and fit the ellipse again.

    The paper announces a deformable model for the disc without describing one; this is a simple one.
    """
    box = bounding_box(ellipse)
    centre, side = np.array([box.x, box.y]), _WINDOW * (box.width + box.height) / 2
    crop = Window(box.x, box.y, side, side).cut(pixels, 2 * MAP_SIDE)[..., 0].astype(np.float32)
    red = cv2.morphologyEx(cv2.resize(crop, (MAP_SIDE, MAP_SIDE)), cv2.MORPH_CLOSE, _VESSEL)
    spokes = (ellipse - centre)[:, None] * _RADII[:, None]
    places = ((spokes / side + 0.5) * MAP_SIDE - 0.5).astype(np.float32)
    fall = -np.gradient(cv2.remap(red, places[..., 0], places[..., 1], cv2.INTER_LINEAR), axis=1)
    # A faint stretch of edge should count nearly as much as a strong one.
    fall /= np.abs(fall).mean(axis=1, keepdims=True) + 0.3 * np.abs(fall).mean() + 1e-6
    merit = (gaussian_filter(fall, _SMOOTHING, mode=("wrap", "nearest")) + 1e-3) * _NEARNESS
    edge = spokes[np.arange(len(spokes)), merit.argmax(axis=1)]
    return fit_ellipse(edge) + centre


def bounding_box(outline: Points) -> Window:
    """Return the smallest upright rectangle round `outline`."""
    low, high = outline.min(axis=0), outline.max(axis=0)
    return Window(*(low + high) / 2, *(high - low))
