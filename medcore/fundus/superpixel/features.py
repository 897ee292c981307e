"""A crop's superpixels, and the paper's features for each."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.segmentation import slic

CROP_SIDE = 384  # pixels; the Gaussian pyramid's level 0
MAP_SIDE = 128  # pixels; superpixels and their statistics are computed at this size
SUPERPIXELS = 200  # the paper gives no count
BINS = 256
CENTRE_SURROUND_LEVELS = ((2, 5), (2, 6), (3, 6), (3, 7), (4, 7), (4, 8))
_COMPACTNESS = 10.0  # SLIC's customary weight of distance against CIELAB colour
_MEAN_COLOUR = np.array([140.0, 90.0, 55.0])  # RGB; a usual fundus, dark enough that the disc does not clip
_BALANCE_REACH = 1.5  # windows across the area whose mean colour is set

Pixels = NDArray[np.uint8]
Labels = NDArray[np.intp]
Features = NDArray[np.float32]


@dataclass(frozen=True)
class Window:
    """A rectangle of the photograph, by its centre and size in pixels."""

    x: float
    y: float
    width: float
    height: float

    def cut(self, pixels: np.ndarray, side: int = CROP_SIDE) -> np.ndarray:
        """Return the rectangle as a `side` × `side` image, mirroring the photograph past its edges."""
        across, down = self.width / side, self.height / side
        left, top = self.x - self.width / 2, self.y - self.height / 2
        to_photograph = np.array([[across, 0, left + (across - 1) / 2], [0, down, top + (down - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, to_photograph, (side, side), flags=flags, borderMode=cv2.BORDER_REFLECT)

    def crop(self, pixels: Pixels) -> np.ndarray:
        """Cut the rectangle out of an RGB photograph, with the camera's exposure and tint removed."""
        surround = Window(self.x, self.y, self.width * _BALANCE_REACH, self.height * _BALANCE_REACH)
        samples = surround.cut(pixels, MAP_SIDE // 2).reshape(-1, 3)
        lit = samples[:, 0] >= np.median(samples[:, 0]) / 3  # leaves out the black round the field
        return cv2.transform(self.cut(pixels), np.diag(_MEAN_COLOUR / (samples[lit].mean(axis=0) + 1)))

    def to_photograph(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Convert (n, 2) points from the `MAP_SIDE` map's coordinates."""
        return (points / MAP_SIDE - 0.5) * (self.width, self.height) + (self.x, self.y)


def superpixels(crop: Pixels, count: int = SUPERPIXELS) -> Labels:
    """Return SLIC labels, from 0, for an RGB crop, as a `MAP_SIDE` × `MAP_SIDE` map."""
    return slic(_to_map(crop), count, compactness=_COMPACTNESS, max_num_iter=5, start_label=0)


def disc_features(crop: Pixels, labels: Labels) -> Features:
    """Return [HIST CSS] for each superpixel: 5 × 256 + 180 columns."""
    return np.hstack([histograms(crop, labels), centre_surround(crop, labels)])


def cup_features(crop: Pixels, labels: Labels) -> Features:
    """Return [HIST CSS D] for each superpixel of the disc's bounding box, without the red channel.

    There are 4 × 256 + 120 + 1 columns. D is the distance from the disc's centre, in disc diameters.
    """
    distance = np.hypot(*(_centres(labels) / MAP_SIDE - 0.5).T)
    parts = [histograms(crop, labels)[:, BINS:], centre_surround(crop[..., 1:], labels), distance[:, None]]
    return np.hstack(parts, dtype=np.float32)


def histograms(crop: Pixels, labels: Labels) -> Features:
    """Return each superpixel's histograms of equalised red, green and blue, hue and saturation."""
    small = _to_map(crop)
    hue, saturation, _ = cv2.split(cv2.cvtColor(small, cv2.COLOR_RGB2HSV_FULL))
    channels = [*map(cv2.equalizeHist, cv2.split(small)), hue, saturation]
    sizes = np.bincount(labels.ravel())
    counts = [np.bincount((labels * BINS + c).ravel(), minlength=len(sizes) * BINS) for c in channels]
    return (np.hstack([count.reshape(-1, BINS) for count in counts]) / sizes[:, None]).astype(np.float32)


def centre_surround(crop: Pixels, labels: Labels) -> Features:
    """Return the mean and variance of each centre-surround map, for a superpixel and its four neighbours."""
    pyramid: list[np.ndarray] = [crop.astype(np.float32) / 255]
    for _ in range(CENTRE_SURROUND_LEVELS[-1][1]):
        pyramid.append(cv2.pyrDown(pyramid[-1]))
    differences = [
        cv2.absdiff(pyramid[centre], cv2.resize(pyramid[surround], pyramid[centre].shape[:2]))
        for centre, surround in CENTRE_SURROUND_LEVELS
    ]
    maps = np.dstack([cv2.resize(difference, labels.shape) for difference in differences])
    mean = superpixel_means(maps, labels)
    own = np.hstack([mean, superpixel_means(maps**2, labels) - mean**2], dtype=np.float32)
    return np.hstack([own, *own[neighbours(labels)]])


def neighbours(labels: Labels) -> Labels:
    """Return a (4, n) array: the first other superpixel left of, right of, above and below each centre.

    At the crop's edge, a superpixel is its own neighbour.
    """
    columns, rows = _centres(labels).astype(int).T
    own, places = np.arange(len(rows)), np.arange(len(labels))
    found = []
    for lines, start in ((labels[rows], columns), (labels.T[columns], rows)):
        for direction in (-1, 1):
            steps = (places - start[:, None]) * direction
            other = (steps > 0) & (lines != own[:, None])
            nearest = np.where(other, steps, len(places)).argmin(axis=1)
            found.append(np.where(other.any(axis=1), lines[own, nearest], own))
    return np.array(found)


def superpixel_means(maps: np.ndarray, labels: Labels) -> NDArray[np.float64]:
    """Return the (n, C) means of (H, W, C) `maps` within each superpixel."""
    flat = labels.ravel()
    sums = [np.bincount(flat, channel) for channel in maps.reshape(len(flat), -1).T]
    return np.column_stack(sums) / np.bincount(flat)[:, None]


def _centres(labels: Labels) -> NDArray[np.float64]:
    return superpixel_means(np.indices(labels.shape)[::-1].transpose(1, 2, 0) + 0.5, labels)


def _to_map(crop: Pixels) -> np.ndarray:
    return cv2.resize(crop, (MAP_SIDE, MAP_SIDE), interpolation=cv2.INTER_AREA)
