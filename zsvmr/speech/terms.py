"""Words in the form in which they are compared."""

import re
import unicodedata
import zlib

UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
"""Scripts that put no space between words: Thai, Lao, Burmese, Khmer, Japanese and Chinese."""
STEM_LETTERS = 6

_ACCENTS = re.compile("[\u0300-\u036f'’]")
_TERM = re.compile(rf"{UNSPACED}|(?:(?!{UNSPACED})\S)+")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|e?s|ly|e)$")


def plain_words(text: str) -> list[str]:
    """Without case, accents or marks. In a script without spaces, each character is a word."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    spaced = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in bare)
    return _TERM.findall(unicodedata.normalize("NFC", spaced))


def term(word: str) -> int:
    """A number that most forms of a plain word share."""
    return zlib.crc32((_ENDING.sub("", word)[:STEM_LETTERS] if word.isalpha() else word).encode())
