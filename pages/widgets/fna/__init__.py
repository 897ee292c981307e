"""The parts of the FNA page."""
