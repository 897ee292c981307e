"""Accuracy and speed of glaucoma screening."""
