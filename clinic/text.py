"""Checking and comparing what people type."""

import unicodedata
from collections.abc import Collection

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


def clean_note(text: str, what: str = "The note") -> str:
    """Do as `clean` does for text that may run to several lines."""
    return clean(text, what, MAX_NOTE_CHARACTERS)


def one_of(code: str, choices: Collection[str], what: str) -> str:
    """Return `code` if it is empty or among `choices`, or refuse it."""
    if code and code not in choices:
        raise InputError(f"{what} must be one of: {', '.join(choices)}.")
    return code


def fold(text: str) -> str:
    """Return the form in which two identifiers are the same: no letter case, single spaces."""
    without_nul = text.replace("\0", "")  # PostgreSQL cannot compare one
    return " ".join(unicodedata.normalize("NFKC", without_nul).casefold().split())


def searchable(text: str) -> str:
    """Fold `text` and drop its accents, so that a plain keyboard finds it."""
    letters = unicodedata.normalize("NFKD", fold(text).translate(str.maketrans("łđøħı", "ldohi")))
    return "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cc", "Cs"))
