"""Words that ask for every occurrence: "every time", "all shots of", "how many times", "anything that moved"."""

from zsvmr.language.words import has, read, without, write

_UNITS = "time|shot|clip|scene|moment|instance|occurr?ence|occasion|appearance|sighting|part|segment"
_OF = "(?:of|with|showing|that shows?|that|when|where|in which)"
_ASKING = r"^(?:please )?(?:(?:find|show|list|get|give|count|tell)(?: me)? )?"
_HELPER = "(?: (?:does|did|do|has|have)(?: (?:we|you) see)?| (?:is|are|was|were) there| can (?:we|you) see)?"
_EVERY = (
    rf"{_ASKING}(?:(?:every|each)(?: single)? (?:{_UNITS})|all(?: of)?(?: the)? (?:{_UNITS})s|everytime)(?: {_OF})?"
    rf"|{_ASKING}(?:how many (?:{_UNITS})s|how often|(?:the )?number of times|count the times)(?: {_OF})?{_HELPER}"
    rf"|{_ASKING}whenever|(?:[,(;] )?(?:(?:every|each) time|how many times|all occurrences)(?: [.?!)])?$"
)
_MOVED = r"(?:(?:that|which) )?(?:is |was |has )?(?:mov(?:e[sd]?|ing)|happen(?:s|ed|ing)?)"
_ANY_MOVEMENT = (
    rf"{_ASKING}(?:(?:did|does|was there|is there) )?(?:(?:what|anything|something|everything|whatever) {_MOVED}"
    r"|(?:(?:any|all|all the) )?(?:motion|movements?|activity))(?: [.?!])?$"
)


def asks_for_movement(text: str) -> bool:
    """Whether the whole sentence asks what happened, and names nothing."""
    return has(_ANY_MOVEMENT, read(text))


def take_every(text: str) -> tuple[str, bool]:
    """The sentence without such words, and whether it had any."""
    words = read(text)
    rest = without(_EVERY, words)
    if len(rest) == len(words) or all(word.is_mark for word in rest):
        return text, False
    return write(without(r"^[,:]|\?$", rest)), True
