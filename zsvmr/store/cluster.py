"""Index on an existing Ray cluster. Workers only encode and transcribe; the caller alone writes to the store."""

import logging
import os
import pickle
import socket
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from zsvmr.encoders import Encoder
from zsvmr.errors import InputError, VideoError, ZsvmrError
from zsvmr.network import causes
from zsvmr.store.pipeline import Advanced, Encoded, Failed, Outcome, ScanJob, encode_jobs

Task = TypeVar("Task")
Model = TypeVar("Model")
Result = TypeVar("Result")

PARTS_A_JOB = 2
CPUS_A_TASK = 4
RETRIES = 5
"""How often a job is started again after its worker dies."""


def encode_on_cluster(jobs: Sequence[ScanJob], encoder: Encoder, address: str) -> Generator[Outcome, None, None]:
    """Like `encode_jobs`."""
    tasks = [replace(job, path=job.path.absolute()) for job in jobs]
    with closing(spread(_encode, tasks, encoder, address)) as results:
        for number, result in results:
            job = jobs[number]
            for outcome in [Failed(job, VideoError(job.path, result))] if isinstance(result, str) else result:
                yield outcome._replace(job=job)
                if isinstance(outcome, Encoded):
                    yield Advanced(len(outcome.times) * job.gap)


def spread(
    work: Callable[[Task, Model], Result], tasks: Sequence[Task], model: Model, address: str
) -> Generator[tuple[int, Result | str], None, None]:
    """Yield the number of each task as it ends, with its result or the reason why it has none.

    Every node needs zsvmr, the model, and the videos at the same path.
    """
    ray = _import_ray()
    ours = not ray.is_initialized()
    if ours:
        _connect(ray, address)
    try:
        remote, packed = ray.remote(max_retries=RETRIES, max_calls=0)(_work), pickle.dumps(model)
        todo = list(reversed(range(len(tasks))))
        free, running = _slots(ray.nodes()), dict[Any, tuple[int, dict[str, int]]]()
        while todo or running:
            while todo and free:
                number, slot = todo.pop(), free.pop()
                running[remote.options(**slot).remote(work, tasks[number], packed)] = number, slot
            [finished], _ = ray.wait(list(running))
            number, slot = running.pop(finished)
            free.append(slot)
            yield number, _result(ray, finished)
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


def _result(ray: Any, finished: Any) -> Any:
    try:
        return ray.get(finished)
    except ray.exceptions.RayTaskError as error:
        raise ZsvmrError(f"a Ray worker failed: {error.cause}") from error
    except ray.exceptions.RayError as error:
        return f"its Ray workers kept dying ({type(error).__name__})"


def _encode(job: ScanJob, encoder: Encoder) -> list[Encoded | Failed]:
    return [outcome for outcome in encode_jobs([job], encoder) if not isinstance(outcome, Advanced)]


def _work(work: Callable[[Task, Any], Result], task: Task, packed: bytes) -> Result:
    return work(task, _unpacked(packed))


@lru_cache(maxsize=1)
def _unpacked(packed: bytes) -> object:
    """A worker keeps its model loaded from task to task."""
    return pickle.loads(packed)
