"""The route that exports a selection, as one file to download."""

import json
import shutil
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field, field_validator
from starlette.background import BackgroundTask

from zsvmr.export import FORMATS, export
from zsvmr.moment_json import moment_from_json
from zsvmr.moments import Moment
from zsvmr.notices import Notice, collecting
from zsvmr.server.service import Service, ServiceOf

MAX_MOMENTS, MAX_NOTICES = 1000, 5

router = APIRouter()


class Selection(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    moments: list[Moment] = Field(max_length=MAX_MOMENTS, description="As `/api/locate` gives them, in any order.")
    to: str = Field(description=f"One of {', '.join(FORMATS)}.")
    pad: float = Field(0.0, description="Seconds to add before and after each moment.")
    lossless: bool = Field(False, alias="copy", description="Cut clips without loss, from the keyframe before.")

    @field_validator("moments", mode="before")
    @classmethod
    def _read(cls, sent: Any) -> Any:
        return [moment_from_json(each, n) for n, each in enumerate(sent, 1)] if isinstance(sent, list) else sent


@router.post("/api/export", response_class=FileResponse)
async def download(service: ServiceOf, selection: Selection) -> FileResponse:
    """What `zsvmr export` would write. Several files come in a ZIP archive. `Zsvmr-Notices` is a JSON list."""
    folder = Path(tempfile.mkdtemp(dir=service.scratch))
    try:
        path, notices = await service.run_in(service.decoders, _write, service, selection, folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    tidy = BackgroundTask(shutil.rmtree, folder, ignore_errors=True)
    headers = {"Zsvmr-Notices": json.dumps([str(notice) for notice in notices[:MAX_NOTICES]])}
    return FileResponse(path, 200, headers, "application/octet-stream", tidy, filename=path.name)


def _write(service: Service, selection: Selection, folder: Path) -> tuple[Path, list[Notice]]:
    moments = [replace(each, video=str(service.footage(each.video).video.path)) for each in selection.moments]
    with collecting() as notices:
        files = export(
            moments, selection.to, folder, pad=selection.pad, copy=selection.lossless, progress=service.unless_stopping
        )
    if len(files) == 1:
        return files[0], notices
    with zipfile.ZipFile(path := folder / f"{selection.to}.zip", "x") as archive:
        for file in files:
            archive.write(file, file.name)
            file.unlink()
    return path, notices
