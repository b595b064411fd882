"""Time `zsvmr locate` through a running server, and the server under load.

Usage: python -m benchmarks.server VIDEO [--only handoff|load] [--queries 400] [--effort normal]

VIDEO is an MP4 of about 30 s. Each part starts a server of its own on loopback, with an
empty store. `handoff` times whole processes, each with a query that the server has not seen. `load` sends different
queries from eight clients while the server indexes copies of VIDEO. Memory is read with `ps`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import unquote

import httpx

from benchmarks.harness import QUERIES, ZSVMR, baseline, run

CLIENTS, RUNS, PATIENCE = 8, 7, 300.0


@contextmanager
def serving(path: Path, store: Path, *options: str) -> Iterator[tuple[httpx.Client, int]]:
    """Yield a client and the server's process id, once a video is ready."""
    command = [*ZSVMR, "serve", str(path), "--port", "0", *options]
    environment = os.environ | {"ZSVMR_CACHE": str(store)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address, _, token = server.stdout.readline().strip().partition("/#token=")
            if not token:
                sys.exit("the server did not start")
            headers, deadline = {"Authorization": f"Bearer {unquote(token)}"}, time.monotonic() + PATIENCE
            with httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=PATIENCE) as http:
                while not (status := http.get("/api/status").json())["ready"]:
                    if not status["waiting"] or time.monotonic() > deadline:
                        sys.exit(f"nothing was indexed: {status['problems']}")
                    time.sleep(0.2)
                yield http, server.pid
        finally:
            server.terminate()


def handoff(video: Path, store: Path) -> None:
    plain = baseline("locate", video, QUERIES[0]).seconds
    print(f"baseline.py locate: {plain:.1f} s")
    queries = iter(QUERIES)
    with serving(video, store):
        for effort in ("fast", "normal"):
            locate = [*ZSVMR, "locate", "--effort", effort, video]
            times = [run([*locate, next(queries)], store).seconds for _ in range(RUNS)]
            print(
                f"--effort {effort}: median {median(times):.2f} s, {plain / median(times):.0f}x; "
                f"slowest of {RUNS} {max(times):.2f} s, {plain / max(times):.0f}x"
            )


def load(video: Path, folder: Path, store: Path, count: int, effort: str) -> None:
    """There are more copies than can be indexed meanwhile. An empty MP4 box at the end makes each a new video."""
    folder.mkdir()
    content = video.read_bytes()
    for number in range(20 + count // 2):
        (folder / f"{number:03}.mp4").write_bytes(content + b"\0\0\0\x0cfree" + number.to_bytes(4))
    with serving(folder, store, "--effort", effort) as (http, pid):

        def ask(query: str) -> tuple[float, bool, bool, int]:
            started = time.perf_counter()
            try:
                response = http.get("/api/locate", params={"q": query}).raise_for_status()
                answered, indexing = bool(response.json()), int(response.headers["Zsvmr-Waiting"]) > 0
            except httpx.HTTPError:
                answered = indexing = False
            took = time.perf_counter() - started
            return took, answered, indexing, int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)]))

        started = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as clients:
            times, answered, indexing, kilobytes = zip(*clients.map(ask, QUERIES[:count]), strict=True)
        rate, ready = count / (time.perf_counter() - started), http.get("/api/status").json()["ready"]
    print(f"{count} queries from {CLIENTS} clients: {count - sum(answered)} failed, {sum(indexing)} during indexing")
    slow = quantiles(times, n=100, method="inclusive")[98]
    print(f"latency: median {median(times):.2f} s, 99th percentile {slow:.2f} s; {rate:.1f} queries a second")
    quarters = [median(kilobytes[count * part // 4 : count * (part + 1) // 4]) / 1024 for part in range(4)]
    print(f"resident MB by quarter: {', '.join(f'{each:.0f}' for each in quarters)}; {ready} videos ready at the end")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("video", type=Path)
    parser.add_argument("--only", choices=["handoff", "load"])
    parser.add_argument("--queries", type=int, default=400, help=f"under load: from {CLIENTS} to {len(QUERIES)}")
    parser.add_argument("--effort", default="normal", help="under load")
    args = parser.parse_args()
    if not CLIENTS <= args.queries <= len(QUERIES):
        parser.error(f"--queries must be from {CLIENTS} to {len(QUERIES)}")
    with tempfile.TemporaryDirectory() as scratch:
        if args.only != "load":
            handoff(args.video, Path(scratch, "handoff"))
        if args.only != "handoff":
            load(args.video, Path(scratch, "videos"), Path(scratch, "load"), args.queries, args.effort)


if __name__ == "__main__":
    main()
