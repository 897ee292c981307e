"""Accuracy and speed of the FNA method."""
