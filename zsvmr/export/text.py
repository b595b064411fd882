"""Text for a file or its name, with a user's words made safe to place there."""

import re
import unicodedata
from xml.etree import ElementTree

from zsvmr.moments import Moment

_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def one_line(text: object) -> str:
    """Line breaks become spaces, and what XML or UTF-8 cannot hold becomes the replacement character."""
    return _UNWRITABLE.sub("\ufffd", " ".join(str(text).replace("\t", " ").splitlines()))


def slug(text: str, max_bytes: int = 60) -> str:
    """Letters and digits of any script joined by hyphens, which can mean nothing to a file system or a shell."""
    kept = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text[: 4 * max_bytes])
    return "-".join(kept.split()).encode()[:max_bytes].decode(errors="ignore").rstrip("-")


def track_label(moment: Moment) -> str:
    """Words for which of a file's moving pictures is meant, or none if it has only one."""
    return "" if moment.track is None else f"track {moment.track}"


def xml_document(root: ElementTree.Element) -> str:
    ElementTree.indent(root)
    body = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE {root.tag}>\n{body}\n'
