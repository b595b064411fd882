"""Run the indexing pipeline on an existing Ray cluster. Workers only encode; the caller alone writes to the store."""

import logging
import os
import pickle
import socket
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from zsvmr.encoders import Encoder
from zsvmr.errors import InputError, VideoError, ZsvmrError
from zsvmr.network import causes
from zsvmr.store.pipeline import Advanced, Encoded, Failed, Outcome, ScanJob, encode_jobs

PARTS_A_JOB = 2
CPUS_A_TASK = 4
RETRIES = 5
"""How often a job is started again after its worker dies."""


def encode_on_cluster(jobs: Sequence[ScanJob], encoder: Encoder, address: str) -> Generator[Outcome, None, None]:
    """Like `encode_jobs`. Every node needs zsvmr, the model, and the videos at the same path."""
    ray = _import_ray()
    ours = not ray.is_initialized()
    if ours:
        _connect(ray, address)
    try:
        task, packed, todo = (
            ray.remote(max_retries=RETRIES, max_calls=0)(_work),
            pickle.dumps(encoder),
            list(reversed(jobs)),
        )
        free, running = _slots(ray.nodes()), dict[Any, tuple[ScanJob, dict[str, int]]]()
        while todo or running:
            while todo and free:
                job, slot = todo.pop(), free.pop()
                running[task.options(**slot).remote(replace(job, path=job.path.absolute()), packed)] = job, slot
            [finished], _ = ray.wait(list(running))
            job, slot = running.pop(finished)
            free.append(slot)
            yield from _outcomes(ray, finished, job)
    finally:
        if ours:
            ray.shutdown()


def _import_ray() -> Any:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise InputError("--ray needs Ray: install zsvmr with its `ray` extra") from None
    return ray


def _connect(ray: Any, address: str) -> None:
    """Ray would retry a dead address for minutes, and would start a cluster of its own for `local`."""
    try:
        if address != "auto":
            host, _, port = address.removeprefix("ray://").rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, OverflowError, RuntimeError) as error:
        ray.shutdown()
        raise InputError(_why_not(error, address)) from None


def _why_not(error: BaseException, address: str) -> str:
    """Ray reports both a refused token and a version mismatch as, or behind, a `ConnectionError`."""
    for cause in causes(error):
        if type(cause).__name__ == "AuthenticationError":  # Older versions of Ray have no such class.
            return (
                f"the Ray cluster at {address!r} needs its token: copy ~/.ray/auth_token from the head node to this "
                "machine or, if the cluster was started with RAY_AUTH_MODE=disabled, set that here too"
            )
        if "version mismatch" in (text := " ".join(str(cause).split())).lower():
            return f"the Ray cluster at {address!r} needs the same versions of Ray and Python on every machine. {text}"
    return f"no Ray cluster answers at {address!r}: give a running one's HOST:PORT, or auto"


def _slots(nodes: list[dict[str, Any]]) -> list[dict[str, int]]:
    """What each task that can run at once asks for: a GPU with its share of a node's cores, or a few cores."""
    slots = []
    for node in (node["Resources"] for node in nodes if node["Alive"]):
        cpus, gpus = int(node.get("CPU", 0)), int(node.get("GPU", 0))
        if count := gpus or -(-cpus // CPUS_A_TASK):
            slots += [{"num_cpus": cpus // count, "num_gpus": min(gpus, 1)}] * count
    return slots or [{"num_cpus": 1}]  # A cluster that scales up from nothing starts nodes on demand.


def _outcomes(ray: Any, finished: Any, job: ScanJob) -> Iterator[Outcome]:
    try:
        outcomes = ray.get(finished)
    except ray.exceptions.RayTaskError as error:
        raise ZsvmrError(f"a Ray worker failed on {job.path}: {error.cause}") from error
    except ray.exceptions.RayError as error:
        outcomes = [Failed(job, VideoError(job.path, f"its Ray workers kept dying ({type(error).__name__})"))]
    for outcome in outcomes:
        yield outcome._replace(job=job)
        if isinstance(outcome, Encoded):
            yield Advanced(len(outcome.times) * job.gap)


def _work(job: ScanJob, packed: bytes) -> list[Outcome]:
    return [outcome for outcome in encode_jobs([job], _unpacked(packed)) if not isinstance(outcome, Advanced)]


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> Encoder:
    """A worker keeps its model loaded from job to job."""
    return pickle.loads(packed)  # type: ignore[no-any-return]
