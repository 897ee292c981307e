"""Rebuilds the fundus weights."""
