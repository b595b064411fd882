"""Downloads, from a stand-in for the hub that runs on loopback. The hub's own client talks to it."""

import hashlib
import json
import os
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from zsvmr.encoders import DEFAULT_MODEL
from zsvmr.errors import ModelError
from zsvmr.language import download

MAIN, PINNED = "a" * 40, "eee10eff6dd8cabae2d7f379d4e8cfcd352030aa"
CLIP = {
    "open_clip_config.json": '{"hf_tokenizer_name": "x"}',
    "open_clip_pytorch_model.bin": "ours",
    "model.safetensors": "for transformers",
    "tokenizer.json": "{}",
    "tokenizer_config.json": "{}",
}
FETCH = """
import sys
from zsvmr.encoders import open_encoder
from zsvmr.encoders.hub import find_model
from zsvmr.errors import ModelError
try:
    name = sys.argv[1]
    print((find_model(name, lambda *_: None) if "speech" in name else open_encoder(name).towers.files()).folder)
except ModelError as error:
    print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        path, files = self.path.partition("?")[0], self.server.files
        commit = PINNED if PINNED in path else MAIN
        if "/tree/" in path:
            body = json.dumps([{"type": "file", "path": k, "size": len(v), "oid": MAIN} for k, v in files.items()])
        elif "/resolve/" in path:
            body = files[path.partition(f"{commit}/")[2]]
        else:
            body = json.dumps({"id": "a/b", "sha": commit, "siblings": [{"rfilename": name} for name in files]})
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha256(body.encode()).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body.encode())

    do_HEAD = do_GET

    def do_CONNECT(self):
        self.send_error(407)

    def log_message(self, *args):
        pass


@contextmanager
def serving(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.files, server.status, server.requests = CLIP, 200, 0
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def hub():
    with serving() as server:
        yield server


@pytest.fixture
def fetch(hub, tmp_path):
    """The model's folder or the error, from a new process: the client reads its settings as it is imported."""

    def fetch(name="a/b", **settings):
        kept = {key: os.environ[key] for key in ("PYTHONPATH", "SYSTEMROOT") if key in os.environ}
        homes = {key: str(tmp_path / key) for key in ("HOME", "HF_HOME", "ZSVMR_MODELS")}
        environment = kept | homes | {"HF_ENDPOINT": hub.url, "HF_HUB_DISABLE_TELEMETRY": "1"} | settings
        return subprocess.check_output([sys.executable, "-c", FETCH, name], env=environment, text=True).strip()

    return fetch


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_default_model_is_pinned_and_open_clips_own_weights_are_fetched_once(hub, fetch):
    folder = fetch(DEFAULT_MODEL)
    assert Path(folder).name == PINNED
    assert files_in(folder) == CLIP.keys() - {"model.safetensors"}
    hub.requests = 0
    assert (fetch(DEFAULT_MODEL), hub.requests) == (folder, 0)


def test_the_pinned_model_is_the_calibrated_one(real_encoder):
    assert real_encoder.identity == "5a8707c3cc24a039"


@pytest.mark.parametrize("missing", [None, "open_clip_config.json", "open_clip_pytorch_model.bin", "tokenizer.json"])
def test_a_snapshot_that_another_program_began_is_completed(hub, fetch, tmp_path, missing):
    repository = tmp_path / "HF_HOME/hub/models--a--b"
    for name, text in {"refs/main": MAIN, **{f"snapshots/{MAIN}/{k}": CLIP[k] for k in CLIP if k != missing}}.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text)
    assert files_in(fetch()) == CLIP.keys()
    assert bool(hub.requests) == bool(missing)


def test_a_note_of_an_incomplete_snapshot_is_not_trusted(fetch, tmp_path):
    folder = Path(fetch())
    (folder / "open_clip_config.json").unlink()
    [note] = (tmp_path / "ZSVMR_MODELS").glob("*.json")
    stamp = [each for each in json.loads(note.read_text())["stamp"] if each[0] != "open_clip_config.json"]
    note.write_text(json.dumps({"folder": str(folder), "identity": "partial", "stamp": stamp}))
    assert "open_clip_config.json" in files_in(fetch())


def test_a_model_for_another_library(hub, fetch):
    wanted = {"config.json": "{}", "model.safetensors": "weights", "pooling/config.json": "{}", "vocab.txt": "a"}
    hub.files = wanted | {"pytorch_model.bin": "the same", "other/model.safetensors": "converted"}
    assert files_in(fetch("a/speech")) == wanted.keys()
    hub.requests = 0
    assert (files_in(fetch("a/speech")), hub.requests) == (wanted.keys(), 0)


@pytest.fixture(params=["rate", "status 500", "proxy", "certificate", "once with a network"])
def failure(request, hub, tmp_path):
    """An address at which a download fails, the settings for it, and the words that name the cause."""
    words = request.param
    if words == "certificate":
        pem, context = tmp_path / "own.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        options = ["-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=stand-in", "-keyout", pem, "-out", pem]
        subprocess.run(["openssl", "req", *options], check=True, capture_output=True)
        context.load_cert_chain(pem)
        with serving(context) as server:
            yield server.url, {}, words
    elif words == "proxy":
        yield hub.url.replace("http", "https"), {"https_proxy": hub.url.replace("//", "//me:secret@")}, words
    elif words == "once with a network":
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            yield f"http://127.0.0.1:{unused.getsockname()[1]}", {}, words
    else:
        hub.status = 429 if words == "rate" else 500
        yield hub.url, {}, words


def test_each_failure_to_reach_a_model_is_told_apart(fetch, failure):
    url, settings, words = failure
    [message] = fetch(HF_ENDPOINT=url, **settings).splitlines()
    assert words in message
    assert "secret" not in message


def test_each_failure_to_reach_the_parser_is_told_apart(failure, monkeypatch, tmp_path):
    url, settings, words = failure
    monkeypatch.setattr(os, "environ", settings)
    monkeypatch.setattr("urllib.request._opener", None)
    monkeypatch.setattr(download, "RELEASE_URL", url)
    monkeypatch.setattr(download.shutil, "which", lambda name: None)
    with pytest.raises(ModelError, match=words):
        download.download(tmp_path / "parser")


def test_offline_mode_and_a_missing_repository_are_named(hub, fetch):
    assert "HF_HUB_OFFLINE is set" in fetch(HF_HUB_OFFLINE="1")
    hub.status = 401
    assert "no such public repository" in fetch()
