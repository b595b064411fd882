"""The routes that send pictures: the file itself, single frames, and converted stretches."""

from functools import lru_cache
from io import BytesIO
from itertools import groupby
from typing import Annotated

import av
from fastapi import APIRouter, Query
from fastapi.responses import FileResponse, Response
from PIL import Image
from pydantic import Field

from zsvmr.errors import InputError
from zsvmr.export.thumbnail import shrunk
from zsvmr.frames import Fit
from zsvmr.moments import Span
from zsvmr.server.previews import Kind
from zsvmr.server.recordings import PREFIX
from zsvmr.server.service import FootageOf, Json, Service, ServiceOf
from zsvmr.store.files import Video
from zsvmr.video import VideoInfo, open_video
from zsvmr.video.container import open_container

MAX_PREVIEW_SECONDS, MAX_STRIP = 60, 8192
LATE_SECONDS = 0.1
"""Firefox counts from a file's first timestamp and Chromium from zero, so a file that starts later is converted."""
CONTAINERS = {"mov": "video/mp4", "matroska": "video/webm"}
PICTURE_CODECS = {"h264": "avc1.640028", "hevc": "hvc1.1.6.L120.90", "vp8": "vp8", "vp9": "vp09.00.40.08"}
PICTURE_CODECS |= {"av1": "av01.0.08M.08"}
SOUND_CODECS = {"aac": "mp4a.40.2", "mp3": "mp3", "opus": "opus", "vorbis": "vorbis", "flac": "flac"}
"""As browsers spell them. A browser is asked about the family only, so the profiles are typical ones."""

router = APIRouter()
Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


@router.get("/api/video", response_class=FileResponse)
async def video(service: ServiceOf, footage: FootageOf) -> FileResponse:
    """The file as it is, with byte ranges. Its other moving pictures are played through `/api/preview`."""
    if not footage.video.is_default:
        raise InputError(f"{footage.video.path}: a player would not show track {footage.video.track}; use /api/preview")
    info = await service.run_in(service.decoders, _info, footage.video)
    return FileResponse(footage.video.path, media_type=CONTAINERS.get(info.container, "application/octet-stream"))


@router.get("/api/info")
async def info(service: ServiceOf, footage: FootageOf) -> Json:
    """`width` and `height` on screen, the `key`, and the media `type` to ask a browser about (null: none plays it)."""
    found = await service.run_in(service.decoders, _info, footage.video)
    kind = await service.run_in(service.decoders, _playable_type, footage.video)
    return Json(
        {"width": found.width, "height": found.height, "type": kind, "key": service.key(footage.video.fingerprint)}
    )


@router.get("/api/frame", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
async def frame(
    service: ServiceOf,
    video: Annotated[str, Query(description="A moment's `video`, or an `id`.")],
    at: Annotated[list[Seconds], Query(max_length=32, description="Several times give frames side by side.")],
    size: Annotated[int, Query(ge=16, le=1280, description="The longer side of a frame.")] = 320,
) -> Response:
    """A JPEG of what is on screen at a time. An unreadable frame is black."""
    jpeg = await service.run_in(service.decoders, _frames_of, service, video, sorted(at), size)
    return Response(jpeg, media_type="image/jpeg")


@router.get("/api/preview", response_class=FileResponse)
async def preview(
    service: ServiceOf, footage: FootageOf, start: Seconds, end: Seconds, kind: Kind = "mp4"
) -> FileResponse:
    """Up to 60 s as small H.264 or VP8 video, whose time 0 is `start`, with byte ranges."""
    if not 0 < end - start <= MAX_PREVIEW_SECONDS:
        raise InputError(f"a preview must run forwards, for at most {MAX_PREVIEW_SECONDS} s, not from {start} to {end}")
    path = await service.run_in(service.decoders, service.previews.get, footage.video, Span(start, end), kind)
    return FileResponse(path, media_type=f"video/{kind}")


@lru_cache(maxsize=256)
def _info(video: Video) -> VideoInfo:
    with open_video(video.path, track=video.track) as reader:
        return reader.info


@lru_cache(maxsize=256)
def _playable_type(video: Video) -> str | None:
    """Browsers differ in which picture of several they play, unless the default one also comes first."""
    if not (video.is_default and _info(video).comes_first and (kind := _media_type(_info(video)))):
        return None
    with open_container(video.path) as container:
        return kind if (container.start_time or 0) / av.time_base < LATE_SECONDS else None


def _media_type(info: VideoInfo) -> str | None:
    codecs = [PICTURE_CODECS.get(info.codec), *([SOUND_CODECS.get(info.audio_codec)] if info.audio_codec else [])]
    if info.container not in CONTAINERS or None in codecs or info.pixel_format not in ("yuv420p", "yuvj420p"):
        return None
    return f'{CONTAINERS[info.container]}; codecs="{", ".join(map(str, codecs))}"'


def _frames_of(service: Service, name: str, times: list[float], size: int) -> bytes:
    """A recording's frames come from its files. They are black in a gap, or where a file has just been deleted."""
    if not (name.startswith(PREFIX) and (item := service.items().by_id.get(name))):
        video = service.footage(name).video
        return _frames(tuple((video, time) for time in times), video, size)
    places = tuple(
        place if place and service.is_current(place[0].fingerprint) else None for place in map(item.at, times)
    )
    shape = next((place[0] for place in places if place), item.links[-1].file)
    return _frames(places, service.footage(shape.fingerprint).video, size)


@lru_cache(maxsize=512)
def _frames(places: tuple[tuple[Video, float] | None, ...], shape: Video, size: int) -> bytes:
    width, height = shrunk(_info(shape).width, _info(shape).height, min(size, MAX_STRIP // len(places)))
    strip = Image.new("RGB", (width * len(places), height))
    held = [(place[0], column, place[1]) for column, place in enumerate(places) if place]
    for video, some in groupby(held, lambda each: each[0]):
        _, columns, times = zip(*some, strict=True)
        with open_video(video.path, track=video.track) as reader:
            for column, found in zip(columns, reader.at(times, fit=Fit(width, height)), strict=True):
                if found:
                    strip.paste(Image.fromarray(found.pixels), (column * width, 0))
    strip.save(jpeg := BytesIO(), "JPEG", quality=82)
    return jpeg.getvalue()
