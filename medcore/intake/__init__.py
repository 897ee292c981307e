"""Bytes to a validated image or table, once for every interface."""
