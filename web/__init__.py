"""The HTTP side: the guard, sign-in, patient files and the API."""
