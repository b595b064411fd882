import io
import json
import threading
import zipfile
from contextlib import ExitStack, suppress

import httpx
import pytest

from zsvmr.errors import VideoError
from zsvmr.export import clips
from zsvmr.export.film import Film


@pytest.fixture
def selected(server, folder):
    places = [("a.mp4", 1), ("a.mp4", 11), ("b.mp4", 5), ("../private.mp4", 1), ("b.mp4", 99)]
    changes = [
        {"key": str(number), "moment": {"video": str(folder / name), "start": start, "end": start + 1}}
        for number, (name, start) in enumerate(places)
    ]
    server.http.patch("/api/selection", params={"name": "mine"}, json=changes).raise_for_status()


def export(server, to):
    lines = server.http.post("/api/selection/export", json={"name": "mine", "to": to}).text.splitlines()
    return json.loads(lines[-1])


def test_one_clip_that_fails_stops_no_other(server, selected, monkeypatch):
    add = Film.add

    def failing(self, source, span, *rest):
        if span.start == 11:
            raise VideoError(source.path, "cannot be cut")
        return add(self, source, span, *rest)

    monkeypatch.setattr(clips.Film, "add", failing)
    report = export(server, "clips")
    assert report["failed"] == {"1": "cannot be cut", "3": "The file is missing", "4": "The video ends before it"}
    address = server.address + report["address"]
    assert httpx.get(address.replace("key=", "key=0"), trust_env=False).status_code == 401
    assert len(zipfile.ZipFile(io.BytesIO(httpx.get(address, trust_env=False).content)).namelist()) == 2
    assert httpx.get(address, trust_env=False).status_code == 404
    reel = export(server, "reel")
    assert (sorted(reel["failed"]), bool(reel["address"])) == (["0", "1", "3", "4"], True)


def test_exports_hold_up_no_thumbnail_and_end_with_their_clients(server, selected, folder, monkeypatch):
    began, ended = threading.Semaphore(0), threading.Semaphore(0)

    def endless(*arguments, progress, **options):
        began.release()
        try:
            while not threading.Event().wait(0.01):
                progress("Cutting clips", 0, 1)
        finally:
            ended.release()

    monkeypatch.setattr("zsvmr.server.download.export", endless)
    with ExitStack() as clients:
        for _ in range(5):
            clients.enter_context(
                server.http.stream("POST", "/api/selection/export", json={"name": "mine", "to": "reel"})
            )
        assert began.acquire(timeout=30) and began.acquire(timeout=30)
        assert server.get("frame", video=str(folder / "a.mp4"), at=1).status_code == 200
    with suppress(httpx.ReadTimeout):
        server.http.post("/api/export", json={"moments": [], "to": "reel"}, timeout=httpx.Timeout(30, read=0.3))
    server.service.exporters.shutdown()
    assert ended.acquire(timeout=0) and ended.acquire(timeout=0)
