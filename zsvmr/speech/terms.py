"""Words in the form in which they are compared."""

import re
import unicodedata
import zlib

UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
"""Scripts that put no space between words: Thai, Lao, Burmese, Khmer, Japanese and Chinese."""
STEM_LETTERS, FORM_BITS = 6, 32

_ACCENTS = re.compile("[\u0300-\u036f'’]")
_TERM = re.compile(rf"{UNSPACED}|(?:(?!{UNSPACED})\S)+")
_NUMBERS = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_DIGITS = {name: str(number) for number, name in enumerate(_NUMBERS.split("|"))}
"""Whisper writes small numbers either way."""
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|e?s|ly|e)$")


def plain_words(text: str) -> list[str]:
    """Without case, accents or marks. In a script without spaces, each character is a word."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    spaced = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in bare)
    return _TERM.findall(unicodedata.normalize("NFC", spaced))


def term(word: str) -> int:
    """A number for a plain word. Most forms of the word share what lies above its lowest `FORM_BITS`."""
    word = _DIGITS.get(word, word)
    stem = _ENDING.sub("", word)[:STEM_LETTERS] if word.isalpha() else word
    return zlib.crc32(stem.encode()) << FORM_BITS | zlib.crc32(word.encode())
