"""Accuracy and speed of the cosmesis method."""
