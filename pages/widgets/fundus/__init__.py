"""The parts of the glaucoma screening page."""
