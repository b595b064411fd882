"""Words that ask for every occurrence: "every time", "all shots of", "how many times"."""

from zsvmr.language.words import read, without, write

_UNITS = "time|shot|clip|scene|moment|instance|occurr?ence|occasion|appearance|sighting|part|segment"
_OF = "(?:of|with|showing|that shows?|that|when|where|in which)"
_ASKING = r"^(?:please )?(?:(?:find|show|list|get|give|count|tell)(?: me)? )?"
_HELPER = "(?: (?:does|did|do|has|have)(?: (?:we|you) see)?| (?:is|are|was|were) there| can (?:we|you) see)?"
_EVERY = (
    rf"{_ASKING}(?:(?:every|each)(?: single)? (?:{_UNITS})|all(?: of)?(?: the)? (?:{_UNITS})s|everytime)(?: {_OF})?"
    rf"|{_ASKING}(?:how many (?:{_UNITS})s|how often|(?:the )?number of times|count the times)(?: {_OF})?{_HELPER}"
    rf"|{_ASKING}whenever|(?:[,(;] )?(?:(?:every|each) time|how many times|all occurrences)(?: [.?!)])?$"
)


def take_every(text: str) -> tuple[str, bool]:
    """The sentence without such words, and whether it had any."""
    words = read(text)
    rest = without(_EVERY, words)
    if len(rest) == len(words) or all(word.is_mark for word in rest):
        return text, False
    return write(without(r"^[,:]|\?$", rest)), True
