"""A trained network on disk, with all that is needed to rebuild it and to tell whether its inputs still fit."""

from dataclasses import asdict, dataclass
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

import numpy as np

from zsvmr.encoders.base import Encoder
from zsvmr.encoders.devices import pick_device, taking_turns
from zsvmr.errors import ModelError
from zsvmr.methods.man.design import Design
from zsvmr.methods.man.glove import Glove
from zsvmr.methods.man.inputs import WordVectors
from zsvmr.methods.man.method import Man
from zsvmr.methods.man.tensorfile import Arrays, Metadata, read_tensors, write_tensors
from zsvmr.moments import Vectors

if TYPE_CHECKING:
    from zsvmr.methods.man.network import Network

KIND = "MAN checkpoint"


@dataclass(frozen=True, eq=False)
class Backbone:
    """The frozen models that a network was trained behind.

    Word vectors are recognised by what they give for `probe_text`, so their file may move or be saved another way.
    """

    name: str
    identity: str
    word_file: str | None
    probe_text: str
    probe: Vectors


def weights_of(network: "Network") -> Arrays:
    return {name: tensor.numpy(force=True) for name, tensor in network.state_dict().items()}


def set_weights(network: "Network", arrays: Arrays) -> None:
    import torch

    network.load_state_dict({name: torch.from_numpy(arrays[name]) for name in network.state_dict()})


def save_checkpoint(path: Path, network: "Network", backbone: Backbone, training: Metadata, version: str) -> None:
    """`training` is a record for people and for resuming; loading does not depend on it."""
    metadata = {
        "written_by": f"zsvmr {version}",
        "design": asdict(network.design),
        "features": {"name": backbone.name, "identity": backbone.identity, "width": network.feature_width},
        "words": {"file": backbone.word_file, "probe": backbone.probe_text, "width": network.word_width},
        "training": training,
    }
    write_tensors(path, KIND, metadata, weights_of(network) | {"word_probe": np.ascontiguousarray(backbone.probe)})


def load_man(checkpoint: Path, encoder: Encoder, *, device: str = "auto") -> Man:
    """The method that a checkpoint holds. Raises `ModelError` if it was trained on other features or word vectors."""
    checkpoint = Path(checkpoint)
    metadata, arrays = read_tensors(checkpoint, KIND)
    features = metadata["features"]
    if features["identity"] != encoder.identity:
        given = "other weights of that name" if encoder.name == features["name"] else encoder.name
        raise ModelError(
            f"{checkpoint}: trained on the features of {features['name']}, not of {given}; "
            "give the --model or --features that it was trained with"
        )
    words = _find_words(checkpoint, metadata["words"], arrays["word_probe"], encoder)

    from zsvmr.methods.man.network import Network

    network = Network(Design(**metadata["design"]), features["width"], metadata["words"]["width"])
    set_weights(network, arrays)
    with taking_turns(chosen := pick_device(device)):
        return Man(network.to(chosen).eval(), words, str(checkpoint))


def _find_words(checkpoint: Path, metadata: Metadata, probe: Vectors, encoder: Encoder) -> WordVectors:
    """The token table, or the word file: beside the checkpoint, or where it lay in training."""
    sources: dict[str, WordVectors]
    if metadata["file"] is None:
        sources = {f"the token table of {encoder.name}": encoder.token_vectors}
    else:
        # A Windows path splits at both kinds of slash, so the name is found whichever system wrote it.
        places = [checkpoint.parent / PureWindowsPath(metadata["file"]).name, Path(metadata["file"])]
        sources = {str(place): Glove(place) for place in places if place.is_file()}
    if not sources:
        raise ModelError(f"{checkpoint}: its word vectors, {metadata['file']}, are missing; put that file beside it")
    for words in sources.values():
        given = words(metadata["probe"])
        if given.shape == probe.shape and np.linalg.norm(given - probe) <= 0.01 * np.linalg.norm(probe):
            return words
    raise ModelError(f"{checkpoint}: trained with other word vectors than those in {' or '.join(sources)}")
