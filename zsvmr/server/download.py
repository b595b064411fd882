"""The route that exports a selection, as one file to download."""

import json
import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field
from starlette.background import BackgroundTask

from zsvmr.export import FORMATS, export
from zsvmr.moment_json import moment_from_json
from zsvmr.notices import Notice, collecting
from zsvmr.server.service import Service, ServiceOf

MAX_MOMENTS, MAX_NOTICES = 1000, 5

router = APIRouter()


class Selection(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    moments: list[dict[str, Any]] = Field(
        max_length=MAX_MOMENTS, description="As `/api/locate` gives them, in any order."
    )
    to: str = Field(description=f"One of {', '.join(FORMATS)}.")
    pad: float = Field(0.0, description="Seconds to add before and after each moment.")
    lossless: bool = Field(False, alias="copy", description="Cut clips without loss, from the keyframe before.")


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
    moments = [moment_from_json(_located(service, each), n) for n, each in enumerate(selection.moments, 1)]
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


def _located(service: Service, fields: dict[str, Any]) -> dict[str, Any]:
    name = fields.get("video")
    if isinstance(parts := fields.get("parts"), list):
        fields = fields | {"parts": [_located(service, each) if isinstance(each, dict) else each for each in parts]}
    return fields | {"video": str(service.footage(name).video.path)} if isinstance(name, str) else fields
