"""Errors whose message is meant for the user."""


class MedCoreError(Exception):
    """Something could not be done; the message is a plain sentence with the cause and the remedy."""


class InputError(MedCoreError, ValueError):
    """A file or a value was refused."""
