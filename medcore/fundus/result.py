"""The result for one photograph, whoever or whatever outlined it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from numpy.typing import ArrayLike

from medcore.fundus.geometry import Measures, Outline, mask_png, measure, nest


class Method(StrEnum):
    """What drew the outlines."""

    NETWORK = "network"
    SUPERPIXEL = "superpixel"
    CLINICIAN = "clinician"


class Eye(StrEnum):
    """The patient's right (OD) or left (OS) eye."""

    OD = "OD"
    OS = "OS"

    @property
    def label(self) -> str:
        """The eye in words."""
        return "Right eye" if self is Eye.OD else "Left eye"


@dataclass(frozen=True)
class EyeResult:
    """Outlines and measures for one photograph, or the reason why there are none.

    Attributes
    ----------
    size : (int, int)
        Width and height of the upright photograph, whose pixels the outlines are in.
    method : Method
    reason : str
        Why the photograph is ungradable, and what to do; empty if it was graded.
    disc, cup : Outline
        Empty if ungradable. The cup alone is empty for a disc that has none.
    measures : Measures or None
    vcdr_interval : (float, float) or None
        90% interval of the vertical CDR. A clinician's own outline has none.
    eye : Eye or None
        The eye that the anatomy suggests; None when unsure.
    """

    size: tuple[int, int]
    method: Method
    reason: str = ""
    disc: Outline = ()
    cup: Outline = ()
    measures: Measures | None = None
    vcdr_interval: tuple[float, float] | None = None
    eye: Eye | None = None

    def __post_init__(self) -> None:
        if bool(self.reason) == (self.measures is not None):
            raise ValueError("Expected either measures or a reason for having none, and not both.")

    @classmethod
    def from_outlines(cls, size: tuple[int, int], method: Method, disc: ArrayLike, cup: ArrayLike) -> Self:
        """Measure (n, 2) outlines, after cutting the cup back to the disc. `cup` may be empty."""
        disc_outline, cup_outline = nest(disc, cup)
        return cls(size, method, "", disc_outline, cup_outline, measure(disc_outline, cup_outline))

    @classmethod
    def ungradable(cls, size: tuple[int, int], method: Method, reason: str) -> Self:
        """Return a result with no outline and no number."""
        return cls(size, method, reason)

    @property
    def graded(self) -> bool:
        """Whether there are outlines and measures."""
        return self.measures is not None

    @property
    def vcdr(self) -> float | None:
        """The vertical cup-to-disc ratio, if graded."""
        return self.measures.vcdr if self.measures else None

    def mask_png(self) -> bytes:
        """Return a PNG at the photograph's upright size: 0 background, 1 rim, 2 cup."""
        return mask_png(self.size, self.disc, self.cup)
