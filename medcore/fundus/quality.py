"""When a photograph or its outline cannot be trusted, why, and what to do about it."""

from dataclasses import dataclass

import cv2
import numpy as np

from medcore.fundus.inputs import INPUT_PX
from medcore.fundus.network import Reading, Sighting

# Set on train rows, clean and spoiled; `python -m training.fundus.limits` prints the evidence for each.
MIN_SIDE_PX = 64
MIN_DISC_PX = 32
MIN_COLOUR = 0.03  # mean saturation
MIN_RED = 0.25  # red over green
MIN_LIT_SHARE = 0.005  # of the field, at MIN_BRIGHTNESS or above
MIN_BRIGHTNESS = 15.0
MAX_WASHED_OUT = 0.7
MIN_SHARPNESS = 0.16
MAX_CUT_OFF = 0.06
MAX_ELONGATION = 2.4
MAX_IRREGULARITY = 0.07
MIN_AGREEMENT = 0.65
MAX_DISC_DOUBT = 0.35
MAX_CUP_DOUBT = 0.6
MAX_ASTRAY = 0.35  # disc diameters between the superpixel disc and the network's, in place or size
UNLIT = 0.08  # of the disc's brightness; anything darker is outside the picture
SMALLEST_KNOWN_CDR = 0.24  # no expert's cup in training is smaller, so seeing none is no proof of none
DOUBT_LOGIT = 1.0  # outlines at this logit either side of 0 (27% and 73%) bound the doubtful band

_OR_DRAW = ", or draw the outlines by hand."
NOT_A_FUNDUS = "This does not look like a fundus photograph. Use a colour photograph of the optic disc."
GREYSCALE = (
    "The photograph is greyscale or red-free, and the cup is read from colour. Use the colour original."
)
TOO_SMALL = "The photograph is too small to show the disc's rim. Use the camera's full-size file."
TOO_DARK = "The photograph is too dark. Retake it with more flash or a wider pupil."
TOO_BRIGHT = "The disc is washed out by light. Retake the photograph with less flash."
BLURRED = (
    "The disc is too blurred. Refocus and retake the photograph, dilating the pupil if the view is hazy."
)
NO_DISC = "No optic disc was found. Retake the photograph in focus with the disc in view" + _OR_DRAW
CUT_OFF = "The disc is cut off by the edge of the picture. Retake it with the whole disc in view."
IMPLAUSIBLE = "The outline found is not the shape of an optic disc. Retake the photograph" + _OR_DRAW
UNSTABLE = "The edge of the disc or cup is too unclear to measure. Retake the photograph" + _OR_DRAW


@dataclass(frozen=True)
class Signs:
    """What the gates measure on one reading.

    Attributes
    ----------
    diameter : float
        Of the disc, in the full photograph's pixels.
    brightness : float
        Mean grey level of the disc, 0 to 255.
    washed_out : float
        Share of the disc where red and green are both saturated.
    sharpness : float
        Fine over coarse detail in the disc's green channel.
    cut_off : float
        Share of the disc's edge that would lie beyond the picture.
    elongation, irregularity : float
        The best ellipse's long over short axis, and the outline's RMS distance from it in radii.
    agreement : float
        Intersection over union of the four views' discs.
    disc_doubt : float
        Area in which the network is unsure of the disc, over the disc's.
    cup_doubt : float
        Range of vertical CDR over the views and over the cup's doubtful band.
    """

    diameter: float
    brightness: float
    washed_out: float
    sharpness: float
    cut_off: float
    elongation: float
    irregularity: float
    agreement: float
    disc_doubt: float
    cup_doubt: float


def _height(logits: np.ndarray, level: float = 0.0) -> np.ndarray:
    """Return the number of rows that reach `level`, counted softly so that it varies smoothly."""
    return np.clip(0.5 + 2 * (logits.max(axis=-1) - level), 0, 1).sum(axis=-1)


def _sharpness(crop: np.ndarray, where: np.ndarray) -> float:
    green = crop[..., 1].astype(np.float32)
    # The fine band is a vessel's width: wide enough that a sensor's noise does not pass for focus.
    fine, coarse = (
        (cv2.GaussianBlur(green, (0, 0), inner) - cv2.GaussianBlur(green, (0, 0), outer))[where]
        for inner, outer in ((1.5, 2.0), (4.0, 6.0))
    )
    return float(np.linalg.norm(fine) / (np.linalg.norm(coarse) + 1e-3))


def _shape(outline: np.ndarray) -> tuple[float, float]:
    centre, axes, degrees = cv2.fitEllipse(outline.astype(np.float32))
    turned = ((outline - centre) @ (1, 1j)) * np.exp(-1j * np.radians(degrees))
    radii = 2 * np.hypot(turned.real / axes[0], turned.imag / axes[1])
    return max(axes) / min(axes), float(np.sqrt(np.mean((radii - 1) ** 2)))


def _cut_off(outline: np.ndarray, to_edge: np.ndarray) -> float:
    """The network rounds a cut disc off just short of the edge, so continue the ellipse of the rest."""

    def distances(points: np.ndarray) -> np.ndarray:
        columns, rows = points.astype(int).clip(0, INPUT_PX - 1).T
        return to_edge[rows, columns]

    free = outline[distances(outline) > 7]
    if len(free) < len(outline) / 4:
        return 1.0
    centre, axes, degrees = cv2.fitEllipse(free.astype(np.float32))
    angles = np.linspace(0, 2 * np.pi, len(outline), endpoint=False)
    ellipse = (
        (axes[0] * np.cos(angles) + 1j * axes[1] * np.sin(angles)) / 2 * np.exp(1j * np.radians(degrees))
    )
    return float((distances(np.column_stack([ellipse.real, ellipse.imag]) + centre) == 0).mean())


def measure_signs(reading: Reading, scale: float = 1.0) -> Signs:
    """Measure `reading`, taken from pixels that are each `scale` of the full photograph's wide."""
    disc, cup = reading.logits
    inside, discs = disc > 0, reading.views[:, 0] > 0
    grey = cv2.cvtColor(reading.crop, cv2.COLOR_RGB2GRAY)
    brightness = float(grey[inside].mean())
    to_edge = cv2.distanceTransform((grey > UNLIT * brightness).view(np.uint8), cv2.DIST_L2, 3)
    clear = inside & (to_edge > 12)  # the edge itself would pass for fine detail
    ratios = _height(reading.views[:, 1]) / np.maximum(_height(reading.views[:, 0]), 1)
    band = (_height(cup, -DOUBT_LOGIT) - _height(cup, DOUBT_LOGIT)) / _height(disc)
    elongation, irregularity = _shape(reading.disc)
    return Signs(
        diameter=float(np.ptp(reading.disc, axis=0).mean() * reading.square.side / INPUT_PX * scale),
        brightness=brightness,
        washed_out=float((reading.crop[..., 1][inside] >= 250).mean()),
        sharpness=_sharpness(reading.crop, clear if clear.any() else inside),
        cut_off=_cut_off(reading.disc, to_edge),
        elongation=elongation,
        irregularity=irregularity,
        agreement=float(discs.all(axis=0).sum() / discs.any(axis=0).sum()),
        disc_doubt=float((np.abs(disc) < DOUBT_LOGIT).sum() / inside.sum()),
        cup_doubt=float(max(np.ptp(ratios) + band, SMALLEST_KNOWN_CDR - ratios.mean())),
    )


def photograph_fault(sighting: Sighting) -> str:
    """Return why the photograph as a whole cannot be graded, or an empty string."""
    red, green, blue = cv2.split(sighting.overview)
    highest, lowest = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    if (highest >= MIN_BRIGHTNESS).mean() < MIN_LIT_SHARE:
        return TOO_DARK
    if sighting.fundus < 0:
        return NOT_A_FUNDUS
    # Red-free pictures are also exported in green alone, which has colour but no information in it.
    if lowest.sum() > (1 - MIN_COLOUR) * highest.sum() or red.sum() < MIN_RED * green.sum():
        return GREYSCALE
    return ""


def outline_fault(signs: Signs) -> str:
    """Return why no CDR may be given for this reading, or an empty string."""
    faults = (
        (signs.brightness < MIN_BRIGHTNESS, TOO_DARK),
        (signs.cut_off > MAX_CUT_OFF, CUT_OFF),
        (signs.diameter < MIN_DISC_PX, TOO_SMALL),
        (signs.washed_out > MAX_WASHED_OUT, TOO_BRIGHT),
        (signs.sharpness < MIN_SHARPNESS, BLURRED),
        (signs.elongation > MAX_ELONGATION or signs.irregularity > MAX_IRREGULARITY, IMPLAUSIBLE),
        (signs.agreement < MIN_AGREEMENT or signs.disc_doubt > MAX_DISC_DOUBT, UNSTABLE),
        (signs.cup_doubt > MAX_CUP_DOUBT, UNSTABLE),
    )
    return next((reason for failed, reason in faults if failed), "")
