import json
import os
import socket
import subprocess
import sys

import httpx
import pytest

from zsvmr.server.discovery import HOST, find_servers

ZSVMR = [sys.executable, "-m", "zsvmr"]


def test_with_the_real_model_locate_is_handed_off_and_stays_light(sample_video, store_path, tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    environment = os.environ | {"ZSVMR_TOKEN": "s3cret+/=", "TMPDIR": str(scratch)}
    locate = ["locate", sample_video.name, "a cup of coffee", "--top", "2", "--effort", "fast"]
    options = {"cwd": sample_video.parent, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*ZSVMR, "serve", ".", "--port", "0"], env=environment, **options) as server:
        try:
            address, _, token = server.stdout.readline().strip().partition("/#token=")
            assert token == "s3cret%2B%2F%3D"
            headers = {"Authorization": "Bearer s3cret+/="}
            with httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=120) as http:
                while not (found := http.get("/api/locate", params={"q": "a rocket on a launch pad"}).json()):
                    assert http.get("/api/status").json()["problem_count"] == 0
            assert 19 <= (found[0]["start"] + found[0]["end"]) / 2 <= 25
            with socket.socket() as proxy:
                proxy.bind((HOST, 0))
                proxied = os.environ | {"http_proxy": f"http://{HOST}:{proxy.getsockname()[1]}", "no_proxy": ""}
                command = [sys.executable, "-X", "importtime", *ZSVMR[1:], *locate]
                handed = subprocess.run(command, env=proxied, check=True, **options)
        finally:
            server.terminate()
        assert not {"s3cret", "Traceback"} & set(server.communicate()[1].replace("+", " ").split())
    imported = {line.rpartition("|")[2].strip() for line in handed.stderr.splitlines()}
    assert "zsvmr.server.client" in imported
    assert not imported & {"torch", "fastapi", "av", "spacy"}
    if sys.platform != "win32":  # There, terminate() gives a process no time to tidy up.
        assert (find_servers(store_path), list(scratch.glob("zsvmr*"))) == ({}, [])
    assert handed.stdout == subprocess.run([*ZSVMR, *locate], check=True, **options).stdout
    best = json.loads(handed.stdout.splitlines()[0])
    assert 12 <= (best["start"] + best["end"]) / 2 <= 19


@pytest.fixture(autouse=True)
def _leave_signals_alone(monkeypatch):
    monkeypatch.setattr("zsvmr.cli.serve.signal.signal", lambda *arguments: None)


def test_a_bad_start_is_one_line(cli, colours, folder):
    with socket.create_server((HOST, 0)) as taken:
        for arguments, environment, reason in [
            ([folder / "gone"], {}, "gone: No such file"),
            ([""], {}, "PATH is empty"),
            ([folder, "--port", taken.getsockname()[1]], {}, "choose another with --port"),
            ([folder], {"ZSVMR_TOKEN": "two words"}, "ZSVMR_TOKEN"),
        ]:
            result = cli("serve", *arguments, env=environment)
            assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
            assert reason in result.stderr
