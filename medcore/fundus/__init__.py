"""Glaucoma screening from a fundus photograph: the optic disc, the cup and their ratio."""

from medcore.fundus.pipeline import analyse, model_version

__all__ = ["WORKING_SIDE", "analyse", "model_version"]

WORKING_SIDE = 900  # pixels; a shorter side of this length leaves the disc as wide as the outliner needs
