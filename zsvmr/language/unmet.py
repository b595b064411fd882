"""Parts of a shot list that single frames cannot show: camera moves, speed, the format and the sound."""

from zsvmr.language.words import Words, find, has, without, write

_WAY = r"(?:to the |from )?(?:left|right|up|down|in|out|back|forwards?|backwards?|around)(?: to (?:left|right))?"
_PACE = r"(?:(?:slow|fast|quick|smooth|slowly|quickly|whip) )?"
_MOVES = r"pan(?:s|ning)?|tilt(?:s|ing)?|zoom(?:s|ing)?|doll(?:y|ies|ying)|track(?:s|ing)|orbit(?:s|ing)|push(?:es|ing)"
_CAMERA = (
    rf"(?:(?:as|while) )?(?:the )?camera (?:is )?{_PACE}(?:{_MOVES}|pull(?:s|ing)|mov(?:es|ing|ement)|shak(?:es?|ing))"
    rf"(?: {_WAY})?(?: slowly| quickly)?(?: (?:on|to|across|over|along|past))?"
    rf"|(?:an? )?{_PACE}(?:(?:panning|tracking|dolly|crane|steadicam|gimbal|hand-?held|static|locked-off|shaky) "
    rf"(?:shots?|camera|footage)|zoom(?:ing)?[ -](?:in|out)|(?:pan|panning|dolly) (?:left|right|in|out))(?: of| on)?"
    rf"|(?:an? )?(?:slow|whip) (?:pan|zoom|tilt|push-in)(?: {_WAY})?(?: (?:of|on|across|over))?"
    rf"|(?:(?<=, )|^){_PACE}(?:panning|(?:tilt(?:ing)?|pan|push) {_WAY}|hand-?held|locked[ -]off|static)(?= ,|$)"
)
_FORMAT = (
    r"(?:an? |in )?(?:slow[ -]motion|slo-?mo|slow-mo|(?:time|hyper)[ -]?lapse)(?: (?:shot )?of)?|sped up|in reverse$"
    r"|(?:shot )?(?:in|at) (?:[48]k|hdr|1080p|720p|\d+ ?fps)|(?<=, )(?:[48]k|hdr|1080p|720p|\d+ ?fps)"
    r"|(?:with |and )?(?:no|without) (?:any )?(?:sound|audio|music|dialogue|voice-?over|cuts|camera (?:shake|move\w*))"
    r"|with (?:sound|audio|clean audio)$"
)
_UNMET = rf"(?:(?:with )?(?:no|not|without) )?(?:{_CAMERA}|{_FORMAT})"
_LOOSE_ENDS = r"^(?:[,;:] )*[,;:]|(?:(?:[,;]|and|with|but) )*(?:[,;]|and|with|but)$|,(?= ,)"
_LOOSE_LINK = r"^(?:and )?(?:then|after|before|until|once)|(?:then|after|before|until|once)(?: [.!?])?$"


def take_unmet(words: Words) -> tuple[Words, tuple[str, ...]]:
    """The words without such parts, unless those are all of the sentence or of an event, and the parts as typed."""
    if not (parts := tuple(write(words[place]) for place, _ in find(_UNMET, words))):
        return words, ()
    rest = without(_LOOSE_ENDS, without(_UNMET, words))
    is_an_event = has(_LOOSE_LINK, rest) and not has(_LOOSE_LINK, words)
    return (words if is_an_event or not rest else rest), parts
