"""What each tool takes. The docstrings and descriptions are what an assistant reads."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from zsvmr.clock import parse_time
from zsvmr.moments import Where

MAX_FRAMES, MAX_EXPORTED = 24, 1000

Time = Annotated[
    float,
    BeforeValidator(lambda value: parse_time(value) if isinstance(value, str) else value, float | str),
    Field(ge=0, allow_inf_nan=False),
]
Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Locate(Arguments):
    """Find when something happens or is said in the library. Times are seconds. Trust a confidence of 0.5 or more."""

    query: str | None = Field(None, description="A caption, which may use then, before, after, the second time, no.")
    paths: Texts = Field([], description="Search only these of the library's files or folders.")
    top: int | None = Field(None, description="The most moments to return: 5, or no limit with `all`.")
    all: bool = Field(False, description="Every likely occurrence, in order of time.")
    min_confidence: float | None = Field(None, description="From 0 to 1.")
    start: Time | None = Field(None, alias="from", description="Search each video from here: seconds or h:mm:ss.")
    end: Time | None = Field(None, alias="to")
    since: str | None = Field(None, description='On the wall clock, such as "yesterday 22:00".')
    until: str | None = None
    in_: Where = Field("all", alias="in", description="Where to look.")
    not_: Texts = Field([], alias="not", description="What must not be in the picture.")
    like: Texts = Field([], description="Right examples: VIDEO@TIME or a picture file. #X,Y,W,H takes a part.")
    unlike: Texts = Field([], description="Wrong examples, in the same form.")
    min_length: float | None = Field(None, description="In seconds.")
    max_length: float | None = None
    shots: bool = Field(False, description="Widen each answer to whole shots.")
    exclude: Texts = Field([], description="Patterns of files to leave out.")
    motion: bool = Field(False, description="In place of `query`: any movement.")
    region: str | None = Field(None, description="With `motion`: X,Y,W,H in fractions of the picture.")
    method: Literal["adaptive", "paper", "window"] | None = None
    effort: Literal["fast", "normal", "thorough"] | None = None
    wait: float = Field(40, ge=0, le=3600, description="Seconds to wait for indexing before searching what is ready.")


class Frames(Arguments):
    """See a stretch of a video as one sheet of frames with their times, to check a moment and move its ends."""

    video: str = Field(description="A moment's `video`.")
    start: Time = 0
    end: Time | None = None
    count: int = Field(12, ge=1, le=MAX_FRAMES, description="Frames, spread evenly from `start` to `end`.")
    track: int | None = None


class Transcript(Arguments):
    """Read what is said in a stretch of a video. If the reply has `next`, ask again from there."""

    video: str = Field(description="A moment's `video`.")
    start: Time = 0
    end: Time | None = None


class Export(Arguments):
    """Write moments as clips, a reel, an editor's timeline or a report, into a new folder. Nothing is replaced."""

    moments: list[dict[str, Any]] = Field(
        min_length=1, max_length=MAX_EXPORTED, description="Each needs `video`, `start` and `end`, as `locate` gives."
    )
    to: str = Field(description="clips, reel, xml (Premiere), fcpxml, otio, edl, html, vtt or csv.")
    name: str = Field("moments", pattern=r"^\w[\w .-]{0,80}$", description="The new folder's name.")
    pad: float = Field(0, description="Seconds to add at both ends.")
    lossless: bool = Field(False, alias="copy", description="Cut clips without loss, from the keyframe before.")
