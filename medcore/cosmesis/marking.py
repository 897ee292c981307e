"""A frontal photograph's landmarks, as the clinician left them."""

from dataclasses import dataclass

from medcore.cosmesis.checks import scale_doubt, side_doubt, tilt_doubt
from medcore.cosmesis.landmarks import Landmarks, Point
from medcore.cosmesis.measures import measure
from medcore.errors import InputError


@dataclass(frozen=True)
class Marking:
    """What is marked on one frontal photograph, in its own pixels.

    Attributes
    ----------
    size : (int, int)
        The photograph's width and height.
    landmarks : Landmarks or None
    straighten : float
        Degrees by which the clinician turned the photograph clockwise.
    scar : tuple of points
        The traced scar, if any.
    confirmed : bool
        Whether the clinician has accepted these landmarks, with any doubts about them.
    """

    size: tuple[int, int]
    landmarks: Landmarks | None = None
    straighten: float = 0.0
    scar: tuple[Point, ...] = ()
    confirmed: bool = False

    def straightened(self) -> Landmarks:
        """Return the landmarks as they lie in the straightened photograph, where they are measured."""
        if self.landmarks is None:
            raise InputError("Place the landmarks first.")
        return self.landmarks.rotated(self.straighten, (self.size[0] / 2, self.size[1] / 2))

    def doubts(self) -> tuple[str, ...]:
        """Return what should be questioned before these landmarks are graded."""
        landmarks = self.straightened()
        return tuple(
            filter(None, (scale_doubt(measure(landmarks)), tilt_doubt(landmarks), side_doubt(landmarks)))
        )
