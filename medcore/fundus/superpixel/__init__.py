"""The paper's method: disc and cup by superpixel classification."""

from medcore.fundus.superpixel.classify import WEIGHTS, Stages, segment
from medcore.fundus.superpixel.locate import locate_disc

__all__ = ["WEIGHTS", "Stages", "locate_disc", "segment"]
