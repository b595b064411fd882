"""What counts as a query."""

from unicodedata import normalize

from zsvmr.errors import InputError

MAX_CHARACTERS = 2000


def check_query(text: str) -> str:
    """Return `text` on one line with single spaces, or raise `InputError` if it cannot be searched for."""
    text = " ".join(normalize("NFC", text).split())
    if not text:
        raise InputError("the query is empty")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"the query {text[:40]!a} is not valid Unicode; check the terminal's encoding") from None
    if not any(map(str.isalnum, text)):
        raise InputError(f"the query {text[:40]!r} has no words")
    return text
