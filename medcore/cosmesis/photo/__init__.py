"""Analysis of a frontal photograph: proposed landmarks, skin colour and scars."""

from medcore.cosmesis.photo.colour import ColourDifference, compare_colour
from medcore.cosmesis.photo.detection import Proposal, propose
from medcore.cosmesis.photo.overlay import difference_map
from medcore.cosmesis.photo.retracing import retrace
from medcore.cosmesis.photo.scar import Scar, measure_scar

__all__ = [
    "ColourDifference",
    "Proposal",
    "Scar",
    "compare_colour",
    "difference_map",
    "measure_scar",
    "propose",
    "retrace",
]
