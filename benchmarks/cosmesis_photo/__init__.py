"""Phantoms, and the accuracy and speed of the analysis of cosmesis photographs on them."""
