import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from tests.fakes import write_colour_video
from zsvmr.cli.options import build_locator
from zsvmr.cli.searcher import describe_setup
from zsvmr.methods.confidence import CALIBRATIONS
from zsvmr.server.run import open_server

SETTINGS = {
    "method": "adaptive",
    "model": "any",
    "device": "auto",
    "precision": "auto",
    "decoder": "pyav",
    "exact": False,
}


class Running:
    """A real server in a thread of this process, and a client that has its token."""

    def __init__(self, server):
        self.server, self.service, self.link = server, server.service, server.link
        self.address = server.link.partition("/#")[0]
        headers = {"Authorization": f"Bearer {server.service.info.token}"}
        self.http = httpx.Client(base_url=self.address, headers=headers, trust_env=False, verify=False, timeout=60)

    def get(self, route, **asked):
        return self.http.get(f"/api/{route}", params=asked)

    def wait_until(self, **wanted):
        deadline = time.monotonic() + 60
        while not wanted.items() <= (status := self.get("status").json()).items():
            assert time.monotonic() < deadline, status
            time.sleep(0.02)
        return status


@contextmanager
def _running(paths, settings, port):
    locator, ready = build_locator(settings), threading.Event()
    with open_server(locator, paths, describe_setup(settings, locator.encoder), port=port) as server:
        thread = threading.Thread(target=server.run_until_stopped, args=(lambda link: ready.set(),))
        thread.start()
        assert ready.wait(60)
        running = Running(server)
        try:
            yield running
        finally:
            running.http.close()
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve(monkeypatch):
    """Start a server, and unless told otherwise wait until it has indexed everything."""
    monkeypatch.setattr("zsvmr.server.watcher.POLL_SECONDS", 0.05)
    # The server shares this process's logger, but a command must show only what was really sent to it.
    monkeypatch.setattr("zsvmr.cli.console._Notices.filter", lambda self, record: record.threadName == "MainThread")
    with ExitStack() as servers:

        def start(*paths, wait=True, port=0, **settings):
            own = servers.enter_context(ExitStack())
            running = own.enter_context(_running(paths, SETTINGS | settings, port))
            running.stop = own.close
            if wait:
                running.wait_until(waiting=0)
            return running

        yield start


@pytest.fixture
def folder(tmp_path):
    """Two videos to serve, with a third beside them that must stay out of reach."""
    (folder := tmp_path / "videos").mkdir()
    write_colour_video(folder / "a.mp4", [("grey", 10), ("red", 6), ("grey", 10), ("red", 4), ("grey", 6)])
    write_colour_video(folder / "b.mp4", [("grey", 4), ("blue", 8), ("grey", 12)])
    write_colour_video(tmp_path / "private.mp4", [("grey", 4), ("green", 4)])
    return folder


@pytest.fixture
def calibrated(colours, monkeypatch):
    """Give the colour encoder the confidence of the default model."""
    monkeypatch.setitem(CALIBRATIONS, colours.identity, next(iter(CALIBRATIONS.values())))


@pytest.fixture
def camera(tmp_path):
    """Files of 10 s from 22:00:00, with a gap from 22:00:30 to 22:00:50. Red runs from one into the next."""
    (folder := tmp_path / "porch").mkdir()
    files = {"000": [("grey", 7), ("red", 3)], "010": [("red", 3), ("grey", 7)], "020": [("grey", 5), ("green", 5)]}
    for start, scenes in (files | {"050": [("blue", 4), ("grey", 6)]}).items():
        write_colour_video(folder / f"2026-03-14_22-0{start[0]}-{start[1:]}.mp4", scenes)
    return folder


@pytest.fixture
def server(serve, folder, colours):
    return serve(folder)


@pytest.fixture
def gate(colours, serve, monkeypatch):
    """While this event is clear, indexing stands still."""
    gate, encode = threading.Event(), colours.encode_frames

    def held(frames):
        if threading.current_thread().name == "zsvmr-watch":
            gate.wait(60)
        return encode(frames)

    monkeypatch.setattr(colours, "encode_frames", held)
    yield gate
    gate.set()
