"""The routes that export moments as one file to download. An export ends when its client leaves."""

import asyncio
import json
import secrets
import shutil
import zipfile
from collections.abc import AsyncIterator
from contextlib import aclosing
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import BaseModel, ConfigDict, Field
from starlette.background import BackgroundTask

from zsvmr.errors import VideoError, ZsvmrError
from zsvmr.export import FORMATS, export
from zsvmr.moment_json import moment_from_json
from zsvmr.moments import Moment, Progress
from zsvmr.notices import Notice, collecting
from zsvmr.server.entries import Linker
from zsvmr.server.jobs import Job
from zsvmr.server.service import Service, ServiceOf

MAX_MOMENTS, MAX_NOTICES = 1000, 5
UNFETCHED_SECONDS = 600
"""How long a finished export waits for the browser to fetch it."""

router = APIRouter()


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    to: str = Field(description=f"One of {', '.join(FORMATS)}.")
    pad: float = Field(0.0, description="Seconds to add before and after each moment.")
    lossless: bool = Field(False, alias="copy", description="Cut clips without loss, from the keyframe before.")

    def write(self, moments: list[Moment], folder: Path, progress: Progress, **options: Any) -> list[Path]:
        return export(moments, self.to, folder, pad=self.pad, copy=self.lossless, progress=progress, **options)


class Listed(Settings):
    moments: list[dict[str, Any]] = Field(
        max_length=MAX_MOMENTS, description="As `/api/locate` gives them, in any order."
    )


class Named(Settings):
    name: str


@router.post("/api/export", response_class=FileResponse)
async def download(service: ServiceOf, request: Request, asked: Listed) -> FileResponse:
    """What `zsvmr export` would write. Several files come in a ZIP archive. `Zsvmr-Notices` is a JSON list."""

    def write(folder: Path, progress: Progress) -> tuple[Path, list[Notice]]:
        moments = [moment_from_json(_located(service, each), n) for n, each in enumerate(asked.moments, 1)]
        with collecting() as notices:
            return _as_one(asked.write(moments, folder, progress), asked.to, progress), notices

    job = Job(service, write)
    async with aclosing(job.progress()) as reports:
        async for _ in reports:
            if await request.is_disconnected():
                raise HTTPException(400, "the client has left")
    path, notices = job.result()
    return _sending(path, {"Zsvmr-Notices": json.dumps([str(notice) for notice in notices[:MAX_NOTICES]])})


@router.post("/api/selection/export", include_in_schema=False)
async def export_selection(service: ServiceOf, asked: Named) -> StreamingResponse:
    """For the page: lines of `progress`, and then the `address` of the file, `notices` and what has `failed`."""
    failed: dict[str, str] = {}

    def write(folder: Path, progress: Progress) -> tuple[Path | None, list[Notice]]:
        with collecting() as notices:
            files = _write_what_can_be(_at_hand(service, asked.name, failed), asked, folder, progress, failed)
        return _as_one(files, asked.to, progress) if files else None, notices

    async def report() -> AsyncIterator[str]:
        job, address = Job(service, write), None
        async with aclosing(job.progress()) as reports:
            async for share in reports:
                yield _line(progress=share)
        try:
            path, notices = job.result()
        except (ZsvmrError, OSError) as error:
            yield _line(notices=[str(error)], failed=failed)
            return
        if path:
            service.downloads[name := secrets.token_hex()] = path
            address = "/api/download?" + urlencode({"download": name, "key": service.info.sign("download", name)})
            asyncio.get_running_loop().call_later(UNFETCHED_SECONDS, _expire, service, name)
        else:
            job.tidy()
        yield _line(address=address, notices=list(map(str, notices)), failed=failed)

    return StreamingResponse(report(), media_type="application/x-ndjson")


@router.get("/api/download", include_in_schema=False)
async def fetch(service: ServiceOf, download: str) -> FileResponse:
    """Once. The browser writes it to disk as it comes, so that its size does not matter."""
    if not (path := service.downloads.pop(download, None)):
        raise HTTPException(404, "no such export")
    return _sending(path, {})


def _line(**fields: Any) -> str:
    return json.dumps(fields) + "\n"


def _expire(service: Service, name: str) -> None:
    if path := service.downloads.pop(name, None):
        shutil.rmtree(path.parent, ignore_errors=True)


def _sending(path: Path, headers: dict[str, str]) -> FileResponse:
    tidy = BackgroundTask(shutil.rmtree, path.parent, ignore_errors=True)
    return FileResponse(path, 200, headers, "application/octet-stream", tidy, filename=path.name)


def _at_hand(service: Service, name: str, failed: dict[str, str]) -> dict[str, Moment]:
    """The moments of a selection by key, less those that cannot be cut from the library as it is now."""
    linker, moments = Linker(service.watcher.snapshot), {}
    for entry in service.selections.read(name):
        moment, videos = linker.moment(entry), linker.videos(entry)
        if not moment or not videos or not all(service.is_current(each.fingerprint) for each in videos):
            failed[entry["key"]] = "The file is missing"
        elif moment.start >= videos[0].duration:
            failed[entry["key"]] = "The video ends before it"
        else:
            moments[entry["key"]] = moment
    return moments


def _write_what_can_be(
    moments: dict[str, Moment], asked: Settings, folder: Path, progress: Progress, failed: dict[str, str]
) -> list[Path]:
    """Clips go on after a failure by themselves. Any other format is begun again without the video that stopped it."""
    while moments := {key: each for key, each in moments.items() if key not in failed}:
        errors: list[VideoError] = []
        try:
            files = asked.write(list(moments.values()), folder, progress, on_error=errors.append)
        except VideoError as error:
            if not (blamed := [key for key, each in moments.items() if error.path in _files(each)]):
                raise
            failed |= dict.fromkeys(blamed, error.reason)
            continue
        if errors and not FORMATS[asked.to].suffix:
            numbers, reasons = {int(file.name.partition("_")[0]) for file in files}, {e.path: e.reason for e in errors}
            for number, (key, moment) in enumerate(moments.items(), 1):
                if number not in numbers:
                    failed[key] = next((reasons[file] for file in _files(moment) if file in reasons), errors[0].reason)
        return files
    return []


def _files(moment: Moment) -> list[Path]:
    return [Path(part.video) for part in moment.pieces]


def _as_one(files: list[Path], to: str, progress: Progress) -> Path:
    if len(files) == 1:
        return files[0]
    with zipfile.ZipFile(path := files[0].with_name(f"{to}.zip"), "x") as archive:
        for file in files:
            progress("Packing", 1, 1)
            archive.write(file, file.name)
            file.unlink()
    return path


def _located(service: Service, fields: dict[str, Any]) -> dict[str, Any]:
    name = fields.get("video")
    if isinstance(parts := fields.get("parts"), list):
        fields = fields | {"parts": [_located(service, each) if isinstance(each, dict) else each for each in parts]}
    return fields | {"video": str(service.footage(name).video.path)} if isinstance(name, str) else fields
