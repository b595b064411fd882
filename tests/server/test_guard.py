import os
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zsvmr.server.guard import MAX_BODY
from zsvmr.server.served import Served

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")


def without_token(server, address, method="GET", **options):
    request = server.http.build_request(method, address, **options)
    del request.headers["Authorization"]
    return server.http.send(request)


def test_every_route_with_data_needs_the_token(server):
    routes = server.http.get("/openapi.json").json()["paths"] | {"/api/search": ["get"], "/api/handoff": ["post"]}
    assert len(routes) > 8
    for route, methods in routes.items():
        for method in methods:
            assert without_token(server, route, method).status_code == 401, route
    token = server.service.info.token
    assert without_token(server, "/api/status", params={"token": token}).status_code == 401
    for wrong in ("Bearer", f"Bearer {token}x", f"Basic {token}", "Bearer é".encode()):
        assert server.http.get("/api/status", headers={"Authorization": wrong}).status_code == 401


def test_the_page_is_open_and_holds_no_secret(server):
    page = without_token(server, "/")
    assert (page.status_code, server.service.info.token in page.text) == (200, False)
    assert page.headers["referrer-policy"] == "no-referrer"
    assert page.headers["content-security-policy"].startswith("default-src 'self'")
    assert not {"set-cookie", "access-control-allow-origin"} & set(page.headers)
    assert server.http.get("/page/..%2Fapp.py").status_code == 404


def test_a_foreign_host_is_refused_even_with_the_token(server):
    for host in ("example.test", "localhost.example.test:80", "127.0.0.1.example.test", "a@localhost", ""):
        assert {server.http.get(route, headers={"Host": host}).status_code for route in ("/", "/api/status")} == {403}
    assert server.http.get("/api/status", headers={"Host": "localhost:9000"}).status_code == 200
    assert server.server.listener.getsockname()[0] == "127.0.0.1"


def test_a_key_opens_the_pictures_of_one_video(server):
    first, second = server.get("videos").json()
    for route, videos, status in [
        ("video", [first["id"]], 200),
        ("video", [second["id"]], 401),
        ("video", [first["id"], second["id"]], 401),
        ("curves", [first["id"]], 401),
    ]:
        asked = {"video": videos, "key": first["key"], "q": "red"}
        assert without_token(server, f"/api/{route}", params=asked).status_code == status


def test_a_path_outside_the_library_is_refused(cli, server, folder):
    private = folder.parent / "private.mp4"
    cli("index", private)
    (folder / "notes.txt").write_text("not a video")
    for name in map(str, (private, folder / ".." / "private.mp4", folder / "notes.txt", folder, "a\1b")):
        moment = {"video": name, "query": "x", "rank": 1, "start": 0, "end": 1, "score": 0}
        responses = [
            server.get("video", video=name),
            server.get("info", video=name),
            server.get("frame", video=name, at=1),
            server.get("preview", video=name, start=0, end=1),
            server.get("curves", video=name, q="green"),
            server.get("locate", like=name, at=1),
            server.http.post("/api/export", json={"moments": [moment], "to": "reel"}),
        ]
        assert {response.status_code for response in responses} == {404}, name
    for path in (private, folder / "..", folder / ".." / "private.mp4"):
        search = {"paths": [str(path)], "request": {"sentence": "green", "like": []}}
        handoff = {"method": "window", "options": {}, "searches": [search]}
        assert server.http.post("/api/handoff", json=handoff).status_code == 403


@needs_links
def test_a_link_cannot_lead_outside(server, folder):
    (folder / "link.mp4").symlink_to(folder.parent / "private.mp4")
    assert "leaves the served paths" in server.wait_until(problem_count=1, ready=2, waiting=0)["problems"][0]
    assert server.get("video", video=str(folder / "link.mp4")).status_code == 404
    (folder / "link.mp4").replace(folder / "a.mp4")
    assert server.get("video", video=str(folder / "a.mp4")).status_code == 404


def test_requests_have_size_limits(server):
    assert server.http.post("/api/export", content=b" " * (MAX_BODY + 1)).status_code == 413
    assert server.http.post("/api/export", content=iter([b"{}"])).status_code == 411
    assert server.get("locate", q="x" * 40_000).status_code == 414
    assert server.http.post("/api/handoff", content=b"[" * 100_000).status_code == 400
    assert server.http.post("/api/export", content=b"[" * 100_000).status_code in (400, 422)


@pytest.fixture(scope="module")
def maze(tmp_path_factory):
    top = tmp_path_factory.mktemp("maze").resolve()
    for name in ("in/sub", "in2", "out"):
        (top / name).mkdir(parents=True)
    (top / "in" / "away").symlink_to(top / "out")
    (top / "out" / "back").symlink_to(top / "in" / "sub")
    return top


@needs_links
@given(st.lists(st.sampled_from(["in", "in2", "out", "sub", "away", "back", "..", "x.mp4"]), max_size=5))
def test_inside_means_inside_after_every_link(maze, steps):
    path = maze.joinpath("in", *steps)
    is_inside = Path(os.path.realpath(path)).is_relative_to(maze / "in")
    assert Served([maze / "in"]).outside([path]) == ([] if is_inside else [path])
