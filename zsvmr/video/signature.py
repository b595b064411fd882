"""Tell video by a file's first bytes, for the makers who give it an extension of their own."""

import re
from functools import lru_cache
from pathlib import Path

HEAD_BYTES = 1024

_VIDEO = re.compile(
    rb"""....ftyp(?!avif|hei[cx]|mif1|crx\ |M4[ABP]\ ) | ....(moov|mdat|wide)  # MP4 and QuickTime
    | \x1a\x45\xdf\xa3 | RIFF....AVI\x20 | FLV\x01 | \x30\x26\xb2\x75 | \x06\x0e\x2b\x34 | DHAV | DKIF
    | \x00\x00\x01[\xba\xb3] | \x00\x00\x00\x01[\x67\x27\x40]  # MPEG program streams, and bare streams
    | (\x47.{187}){5} | (....\x47.{187}){5}  # transport streams
    """,
    re.VERBOSE | re.DOTALL,
)


@lru_cache(maxsize=1 << 16)
def looks_like_video(path: Path, size: int, modified: int) -> bool:
    """The size and date only keep the cache fresh."""
    if not size:
        return False  # Reading what the kernel lists as empty may block.
    with path.open("rb") as file:
        return bool(_VIDEO.match(file.read(HEAD_BYTES)))
