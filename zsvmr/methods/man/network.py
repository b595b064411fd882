"""Zhang et al., "MAN: Moment Alignment Network for Natural Language Moment Retrieval via Iterative Graph
Adjustment" (CVPR 2019), Eq. 1-5. docs/man.md lists the choices made where the paper is silent.

Shapes: B queries, L words, T clips, N candidates, d channels.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from zsvmr.encoders.devices import taking_turns
from zsvmr.methods.man.design import Design
from zsvmr.methods.man.inputs import Sample
from zsvmr.moments import Vectors

POSITIVE_IOU = 0.5
_ROOT_FLOOR = 1e-4


class Output(NamedTuple):
    logits: Tensor
    """(B, N): each candidate's matching score, before the sigmoid."""
    graph: Tensor
    """(B, N, N): the last adjacency matrix."""


def dynamic_filters(states: Tensor, layer: nn.Linear, present: Tensor) -> Tensor:
    """Eq. 1: (B, L, d) filters from the LSTM's states. Those of padding, where `present` is false, are zero."""
    return torch.tanh(layer(states)) * present[..., None]


def respond(features: Tensor, filters: Tensor) -> Tensor:
    """sum(filters * features): the (B, T) response of each row. The sum over words commutes with the product."""
    return torch.einsum("btd,bd->bt", features, filters.sum(dim=1))


def align(features: Tensor, filters: Tensor) -> Tensor:
    """Eq. 2: weight each of the (B, T, d) clips by the softmax of its response."""
    return respond(features, filters).softmax(dim=1)[..., None] * features


def normalise(values: Tensor) -> Tensor:
    """norm() of Eq. 4: a signed square root, then each matrix to length one. The floor keeps the slope finite."""
    roots = values * (values.abs() + _ROOT_FLOOR).rsqrt()
    return functional.normalize(roots.flatten(1)).view_as(values)


class Cell(nn.Module):
    """One step of the iterative graph adjustment network."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.relate = nn.Linear(width, width, bias=False)
        self.output = nn.Linear(width, width, bias=False)

    def forward(self, first: Tensor, nodes: Tensor, graph: Tensor) -> tuple[Tensor, Tensor]:
        """Eq. 4: X_t and G_t from X_0, X_t-1 and G_t-1. Its last line is the graph convolution of Eq. 3."""
        residual = normalise(self.relate(nodes) @ nodes.mT)
        graph = torch.tanh(graph + residual)
        return torch.relu(graph @ self.output(first)), graph


class Standardise(nn.Module):
    """A fixed shift and scale, measured before training, so that one learning rate suits any backbone."""

    mean: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(()))

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean) * self.scale


class Network(nn.Module):
    """The names of its layers are part of the checkpoint format."""

    def __init__(self, design: Design, feature_width: int, word_width: int) -> None:
        super().__init__()
        self.design, self.feature_width, self.word_width = design, feature_width, word_width
        width = design.width
        self.clip_input, self.word_input = Standardise(feature_width), Standardise(word_width)
        self.lstm = nn.LSTM(word_width, width, batch_first=True)
        self.filters = nn.Linear(width, width)
        self.project = nn.Linear(feature_width, width)
        self.hierarchy = nn.ModuleList(nn.Conv1d(width, width, 3, padding=1) for _ in design.levels)
        self.cells = nn.ModuleList(Cell(width) for _ in range(design.cells))
        # G_0's diagonal is learned. Nothing else tells the cells where a candidate lies, as "the second time" needs.
        self.diagonal = nn.Parameter(torch.ones(sum(design.levels)))
        self.bias = nn.Parameter(torch.zeros(()))

    def forward(self, clips: Tensor, words: Tensor, lengths: Tensor) -> Output:
        """Score (B, T, features) clips against (B, L, words) sentences, each padded after its length."""
        places = torch.arange(words.shape[1], device=words.device)
        filters = dynamic_filters(self.lstm(self.word_input(words))[0], self.filters, places < lengths[:, None])
        features = self.project(self.clip_input(clips))
        if self.design.alignment != "none":
            last = (places == lengths[:, None] - 1)[..., None]
            # Times T, the weights average one, and the next layer sees the same scale with or without alignment.
            features = align(features, filters if self.design.alignment == "word" else filters * last) * clips.shape[1]
        nodes = first = self.moments(features)
        graph = self.diagonal.diag().expand(len(first), -1, -1)
        for cell in self.cells:
            nodes, graph = cell(first, nodes, graph)
        return Output(respond(nodes, filters) / lengths[:, None] + self.bias, graph)

    def moments(self, features: Tensor) -> Tensor:
        """Section 3.2: (B, N, d) features of the candidates, in the order of `Design.candidates`."""
        layer = features.unflatten(1, (self.design.segments, -1)).mean(dim=2).mT
        layers: list[Tensor] = []
        for convolution in self.hierarchy:
            if layers:
                layer = functional.avg_pool1d(layer, 2, stride=2 if self.design.layout == "halves" else 1)
            layer = torch.relu(convolution(layer))
            layers.append(layer)
        return torch.cat(layers, dim=2).mT

    def read(self, samples: Sequence[Sample]) -> Output:
        """Run a batch on the device that holds the weights."""
        clips = torch.from_numpy(np.stack([sample.clips.expand() for sample in samples]))
        words = nn.utils.rnn.pad_sequence([torch.tensor(sample.words) for sample in samples], batch_first=True)
        lengths = torch.tensor([len(sample.words) for sample in samples])
        output: Output = self(*(tensor.to(self.bias.device) for tensor in (clips, words, lengths)))
        return output

    def predict(self, samples: Sequence[Sample]) -> tuple[Vectors, Vectors]:
        """Each sample's matching scores, from 0 to 1, and its graph."""
        with torch.inference_mode(), taking_turns(self.bias.device):
            output = self.read(samples)
            return output.logits.sigmoid().numpy(force=True), output.graph.numpy(force=True)


def matching_loss(logits: Tensor, ious: Tensor) -> Tensor:
    """Eq. 5. A positive candidate's target is its IoU with the label; a negative one's is 0."""
    return functional.binary_cross_entropy_with_logits(logits, ious * (ious > POSITIVE_IOU))
