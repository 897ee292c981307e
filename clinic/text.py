"""Checking and comparing what people type."""

import unicodedata

from medcore.errors import InputError

MAX_LINE_CHARACTERS = 120
MAX_NOTE_CHARACTERS = 2000


def clean(text: str, what: str, limit: int = MAX_LINE_CHARACTERS) -> str:
    """Return `text` trimmed and in one Unicode form, or refuse it."""
    if len(text) > limit:
        raise InputError(f"{what} is longer than {limit} characters. Shorten it.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") and letter not in "\r\n\t" for letter in text):
        raise InputError(f"{what} contains a control character. Type it again.")
    return unicodedata.normalize("NFC", text).strip()


def fold(text: str) -> str:
    """Return the form in which two identifiers are the same: no letter case, single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def searchable(text: str) -> str:
    """Fold `text` and drop its accents, so that a plain keyboard finds it."""
    letters = unicodedata.normalize("NFKD", fold(text).translate(str.maketrans("łđøħı", "ldohi")))
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cc", "Cs"))
