"""Outlining the dark, stained nucleus under a click."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.color import rgb2gray
from skimage.measure import find_contours
from skimage.morphology import h_maxima
from skimage.segmentation import watershed

from medcore.errors import InputError
from medcore.fna.arrays import Flags, Floats
from medcore.fna.nuclei import MIN_AREA, resample

_REACHES = (48, 120, 300)  # pixels searched round the click, widened until the nucleus fits
_WORKING_REACH = 60  # wider windows are thinned to about this, for speed
_LEVELS = 14
_BLUR_PIXELS = 4
_LEAST_CONTRAST = 0.04  # between the click and its surroundings, on a 0 to 1 scale
_STRONG_EDGE = 0.6  # of the strongest: the first such edge is the nucleus's, and a later one the cytoplasm's
_NECK = 0.12  # touching nuclei are parted where their union narrows by this share of its half-width


def outline_nucleus(image: NDArray[np.uint8], x: float, y: float) -> Floats:
    """Return the (32, 2) outline of the nucleus at (x, y) in an RGB image.

    The dark region under the click is grown level by level, parted from nuclei that touch it, and taken
    where its edge is sharpest.

    Raises
    ------
    InputError
        If no whole nucleus is there.
    """
    if not (0 <= x < image.shape[1] and 0 <= y < image.shape[0]):
        raise InputError("That point is outside the image. Click on a nucleus.")
    for reach in _REACHES:
        step = max(reach // _WORKING_REACH, 1)
        top, left = max(int(y) - reach, 0), max(int(x) - reach, 0)
        window = rgb2gray(image[top : int(y) + reach, left : int(x) + reach])
        grey = ndimage.gaussian_filter(window, step)[::step, ::step]
        region = _sharpest_region(grey, ((int(y) - top) // step, (int(x) - left) // step))
        if region is not None:
            contour = max(find_contours(ndimage.gaussian_filter(region.astype(float), 0.8), 0.5), key=len)
            return resample(contour[:, ::-1] * step + (left + 0.5, top + 0.5))
    raise InputError("No whole nucleus was found there. Click its dark middle, or trace it by hand.")


def _sharpest_region(grey: Floats, click: tuple[int, int]) -> Flags | None:
    darkness, surroundings = ndimage.uniform_filter(grey, 3)[click], np.percentile(grey, 95)
    if surroundings - darkness < _LEAST_CONTRAST:
        return None
    slope = np.hypot(*np.gradient(grey))
    regions, sharpness = [], []
    for level in np.linspace(darkness, surroundings, _LEVELS + 2)[1:-1]:
        region = _region_at(ndimage.binary_fill_holes(grey < level), click)
        if region.sum() >= MIN_AREA:
            if region[[0, -1]].any() or region[:, [0, -1]].any():
                break
            edge = ndimage.binary_dilation(region) & ~ndimage.binary_erosion(region)
            regions.append(region)
            sharpness.append(np.median(slope[edge]))
    # Chromatin has edges too, so an edge must also stand out against the window's contrast.
    enough = max(_STRONG_EDGE * max(sharpness, default=0), (surroundings - darkness) / 14)
    for region, here, following in zip(regions, sharpness, [*sharpness[1:], 0], strict=False):
        if here >= enough and here > following:
            return _at_half_contrast(grey, region, click)
    return None


def _at_half_contrast(grey: Floats, region: Flags, click: tuple[int, int]) -> Flags:
    """Move the edge to where a blurred step truly lies: midway between the levels on its two sides."""
    near = ndimage.binary_dilation(region, iterations=_BLUR_PIXELS)
    outside = near & ~ndimage.binary_dilation(region, iterations=_BLUR_PIXELS // 2)
    level = (np.median(grey[region]) + np.median(grey[outside])) / 2
    refined = _region_at(ndimage.binary_fill_holes(near & (grey < level)), click)
    return refined if refined.sum() >= MIN_AREA else region


def _region_at(dark: Flags, click: tuple[int, int]) -> Flags:
    labels = ndimage.label(dark)[0]
    region = dark & (labels == labels[click])
    if region.sum() < MIN_AREA or region.all():
        return region
    depth = ndimage.distance_transform_edt(region)
    cores = ndimage.label(h_maxima(depth, min(max(_NECK * depth.max(), 1.0), depth.max())), np.ones((3, 3)))[
        0
    ]
    parts = watershed(-depth, cores, mask=region)
    return region & (parts == parts[click])
