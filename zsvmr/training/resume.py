"""The two files of a training run: the checkpoint of its best epoch, and the state after its last."""

import os
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

import torch

from zsvmr import __version__
from zsvmr.errors import InputError, ModelError
from zsvmr.methods.man import Design
from zsvmr.methods.man.checkpoint import KIND, Backbone, save_checkpoint, set_weights, weights_of
from zsvmr.methods.man.network import Network
from zsvmr.methods.man.tensorfile import Arrays, Metadata, is_ours, read_tensors, write_tensors
from zsvmr.notices import notify
from zsvmr.training.recipe import Epoch, Recipe, best_of

RESUME_KIND = "resume file"
_ADVICE = "choose another --output, or use --force to start again"


class RunFiles:
    """Making one refuses at once what could not be written, or would overwrite other work.

    A checkpoint that exists is continued if its run had the same settings, inputs and `labels` (a digest).
    `force` starts afresh instead. No other kind of file is ever replaced.
    """

    def __init__(
        self, checkpoint: Path, design: Design, recipe: Recipe, backbone: Backbone, labels: str, *, force: bool = False
    ) -> None:
        self.checkpoint, self.state = checkpoint, Path(f"{checkpoint}.resume")
        self.design, self.recipe, self._backbone = design, recipe, backbone
        words = sha256(backbone.probe.tobytes()).hexdigest()
        self._run = asdict(design) | asdict(recipe) | {"features": backbone.identity, "words": words, "labels": labels}
        del self._run["epochs"]

        for path in self.checkpoint, self.state:
            if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
                raise InputError(f"{path}: cannot write a file here")
            if path.exists() and not is_ours(path):
                raise InputError(f"{path}: exists, and was not written by `zsvmr train`; choose another --output")
        try:
            self._saved = self._read_state() if checkpoint.exists() and not force else None
        except ModelError as error:
            raise InputError(f"cannot resume from {error}; {_ADVICE}") from None

    def restore(self, network: Network, adam: torch.optim.Adam) -> list[Epoch]:
        """Put the network and Adam as they were after the last saved epoch, and return the epochs so far."""
        if not self._saved:
            return []
        (record, arrays), self._saved = self._saved, None
        set_weights(network, arrays)
        state = adam.state_dict()
        for key, array in arrays.items():
            if key.startswith("adam/"):
                _, number, name = key.split("/")
                state["state"].setdefault(int(number), {})[name] = torch.tensor(array)
        adam.load_state_dict(state)
        notify("model", f"resuming after epoch {len(record['epochs'])}", self.checkpoint)
        return [Epoch(**epoch) for epoch in record["epochs"]]

    def save(self, epochs: list[Epoch], network: Network, adam: torch.optim.Adam) -> None:
        """The checkpoint goes first: if the run stops between the two files, the epoch is only done again."""
        record = {"run": self._run, "epochs": [asdict(epoch) for epoch in epochs]}
        if len(epochs) == 1:
            self.state.unlink(missing_ok=True)
        if best_of(epochs) is epochs[-1]:
            save_checkpoint(self.checkpoint, network, self._backbone, record, __version__)
        moments = {
            f"adam/{number}/{name}": tensor.numpy(force=True)
            for number, state in adam.state_dict()["state"].items()
            for name, tensor in state.items()
        }
        write_tensors(self.state, RESUME_KIND, record, weights_of(network) | moments)

    def _read_state(self) -> tuple[Metadata, Arrays] | None:
        best = read_tensors(self.checkpoint, KIND)[0]["training"]
        self._check(self.checkpoint, best)
        if len(best["epochs"]) == 1 and not self.state.exists():
            return None
        record, arrays = read_tensors(self.state, RESUME_KIND)
        self._check(self.state, record)
        return record, arrays

    def _check(self, path: Path, record: Metadata) -> None:
        if changed := [name.replace("_", "-") for name, value in self._run.items() if record["run"].get(name) != value]:
            raise InputError(f"{path}: comes from a run that differs in {', '.join(changed)}; {_ADVICE}")
