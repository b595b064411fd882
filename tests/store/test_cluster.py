import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.fakes import ColourEncoder, write_colour_video
from tests.isolation import ONLY_LOOPBACK, needs_namespaces
from zsvmr import Locator
from zsvmr.errors import InputError
from zsvmr.store.cluster import _slots


@needs_namespaces
def test_two_nodes_and_a_killed_worker_end_in_the_same_answers(footage_folder, store_path, contents, clean, tmp_path):
    root = Path(__file__).parents[2]
    settings = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "PYTHONPATH": str(root)}
    command = [*ONLY_LOOPBACK, sys.executable, "-m", "tests.store.ray_run", footage_folder, tmp_path]
    subprocess.run(command, cwd=root, env=settings, check=True, timeout=240)
    assert (tmp_path / "killed").exists()
    assert len(list(tmp_path.glob("node-*"))) == 2
    assert contents(store_path) == (*clean, 0)


@needs_namespaces
def test_the_documented_commands_work_and_each_refusal_is_one_line(real_encoder, tmp_path):
    write_colour_video(tmp_path / "red.mp4", [("red", 2)])
    assert real_encoder.precision  # Fetches and prepares the model while there is a network.
    root = Path(__file__).parents[2]
    # With process ids of their own, the cluster's daemons end when the script does.
    contained = [*ONLY_LOOPBACK, "unshare", "--pid", "--kill-child", "--mount-proc"]
    with tempfile.TemporaryDirectory() as scratch:  # Short enough for Ray's sockets.
        command = [*contained, sys.executable, "-m", "tests.store.ray_recipe", tmp_path, scratch]
        printed = subprocess.check_output(command, cwd=root, env=os.environ | {"PYTHONPATH": str(root)}, timeout=240)
    results = json.loads(printed)
    for step in ("start", "join", "index"):
        assert results[step][0] == 0, results[step][1]
    assert "1 indexed" in results["index"][1]
    for step, words in {"no token": "its token", "wrong token": "its token", "other version": "Ray: 2.0.0"}.items():
        code, said = results[step]
        ours = [line for line in said.splitlines() if not re.match(r"\[\d{4}-", line)]  # Ray's core logs with a date.
        assert (code, len(ours), words in ours[0]) == (2, 1, True), said


def test_an_address_with_no_cluster_is_one_line(footage_folder):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{unused.getsockname()[1]}", "local"):
            with pytest.raises(InputError, match="no Ray cluster answers"):
                Locator(model=ColourEncoder()).index(footage_folder, ray=address)


def test_each_gpu_and_each_few_cores_get_a_task():
    nodes = [{"CPU": 16, "GPU": 2}, {"CPU": 8}, {}]
    slots = _slots([{"Alive": True, "Resources": node} for node in nodes] + [{"Alive": False, "Resources": nodes[0]}])
    assert slots == [{"num_cpus": 8, "num_gpus": 1}] * 2 + [{"num_cpus": 4, "num_gpus": 0}] * 2
