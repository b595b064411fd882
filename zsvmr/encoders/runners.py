"""Feed a batch to a tower in the way that suits the device."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from zsvmr.encoders.devices import taking_turns
from zsvmr.errors import ModelError
from zsvmr.moments import Vectors, unit

Tower = Callable[[torch.Tensor], torch.Tensor]


class OnePerCore:
    """Runs each item alone on a core of its own.

    One frame fills a core's caches, and cores that never wait for each other lose nothing when the decoder
    takes one away. It also makes a vector the same to the last bit, whatever was encoded beside it.
    """

    def __init__(self, tower: Tower) -> None:
        self.tower = tower
        cores = min(torch.get_num_threads(), os.cpu_count() or 1)
        self.batch = 2 * cores
        self.pool = ThreadPoolExecutor(cores, thread_name_prefix="zsvmr-encode")
        everyone = threading.Barrier(cores)

        def narrow(_: int) -> None:
            torch.get_num_threads()  # Makes torch set this thread up now, and not over our choice later.
            torch.set_num_threads(1)
            everyone.wait()

        threads = torch.get_num_threads()
        list(self.pool.map(narrow, range(cores)))
        torch.set_num_threads(threads)  # The setting is per thread, but the latest is also the default for new ones.

    def __call__(self, items: Sequence[NDArray[Any]]) -> Vectors:
        return unit(np.concatenate(list(self.pool.map(self._run, items))))

    def _run(self, item: NDArray[Any]) -> NDArray[np.float32]:
        return self.tower(torch.tensor(np.ascontiguousarray(item))[None]).float().numpy()


class Batched:
    """Runs large batches, through pinned memory on CUDA, and halves them whenever the device runs out."""

    def __init__(self, tower: Tower, device: torch.device, batch: int) -> None:
        self.tower, self.device, self.batch = tower, device, batch
        self.lock = threading.Lock()

    def __call__(self, items: Sequence[NDArray[Any]]) -> Vectors:
        done: list[NDArray[np.float32]] = []
        while len(part := items[len(done) : len(done) + self.batch]):
            host = torch.from_numpy(np.stack(part))
            host = host.pin_memory() if self.device.type == "cuda" else host
            try:
                with self.lock, taking_turns(self.device):
                    done.extend(self.tower(host.to(self.device, non_blocking=host.is_pinned())).float().cpu().numpy())
            except RuntimeError as error:  # MPS has no error class of its own for this.
                if "out of memory" not in str(error):
                    raise
                if len(part) == 1:
                    raise ModelError(f"{self.device} has too little memory for this model; try --device cpu") from error
                self.batch = len(part) // 2
        return unit(np.stack(done))
