"""From labels and their footage to what the network is trained on."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from zsvmr.bench import Dataset, Label
from zsvmr.bench.experiment import Experiment
from zsvmr.encoders import Encoder
from zsvmr.errors import InputError, VideoError
from zsvmr.methods.man import Design
from zsvmr.methods.man.checkpoint import Backbone
from zsvmr.methods.man.glove import split_words
from zsvmr.methods.man.inputs import WordVectors, cut_clips, is_cut, make_sample
from zsvmr.methods.man.network import POSITIVE_IOU
from zsvmr.moments import Progress, Span, Vectors
from zsvmr.notices import notify
from zsvmr.store.files import OnError
from zsvmr.training.recipe import Example

PROBE_WORDS = 12
AGREEING_ANNOTATORS = 3


def describe_backbone(dataset: Dataset, encoder: Encoder, words: WordVectors, word_file: Path | None) -> Backbone:
    """The probe is the commonest words of the queries, which a word file has near its start."""
    counts = Counter(word.lower() for label in dataset.labels for word in split_words(label.query))
    text = " ".join(sorted(counts, key=lambda word: (-counts[word], word))[:PROBE_WORDS])
    if not (probe := np.asarray(words(text), np.float32)).any():
        raise InputError(f"{word_file or encoder.name}: has none of the commonest words of {dataset.name}: {text}")
    return Backbone(encoder.name, encoder.identity, str(word_file.absolute()) if word_file else None, text, probe)


def label_ious(label: Label, spans: Sequence[Span], *, opinions: bool) -> Vectors:
    """Each span's IoU with the window that it overlaps best, or with `opinions`, as DiDeMo's evaluator has it."""
    if not label.windows:
        return np.zeros(len(spans), np.float32)
    ious = np.sort(np.array([[span.iou(window) for window in label.windows] for span in spans], np.float32))
    return np.asarray(ious[:, -AGREEING_ANNOTATORS if opinions else -1 :].mean(axis=1))


def make_examples(
    run: Experiment, design: Design, words: WordVectors, progress: Progress, on_error: OnError
) -> dict[str, list[Example]]:
    """The examples of each video that can be read."""
    dataset, examples = run.dataset, {}
    for number, video in enumerate(run.videos):
        progress("Reading features", number, len(run.videos))
        try:
            if not len(timeline := run.corpus.footage(video).scan(design.gap)):
                raise VideoError(video, "no frames")
        except VideoError as error:
            on_error(error)
            continue
        clips, spans = cut_clips(timeline, design), design.candidates(timeline.extent)
        examples[video] = [
            Example(
                make_sample(clips, label.query, design, words, run.locator.encoder.encode_texts),
                label_ious(label, spans, opinions=dataset.rule == "didemo"),
            )
            for label in dataset.by_video[video]
        ]
    progress("Reading features", 1, 1)
    _check(dataset, examples, design)
    return examples


def _check(dataset: Dataset, examples: dict[str, list[Example]], design: Design) -> None:
    """Say what the network cannot learn from."""
    widths = {each[0].sample.clips.rows.shape[1]: video for video, each in examples.items()}
    if len(widths) > 1:
        raise InputError("features differ in width: " + ", ".join(f"{name} has {n}" for n, name in widths.items()))
    pairs = [pair for video in examples for pair in zip(dataset.by_video[video], examples[video], strict=True)]
    if cut := sum(is_cut(label.query, design) for label, _ in pairs):
        notify("dataset", f"{cut} of {len(pairs)} queries are cut to their first {design.max_words} words")
    if missed := sum(bool(label.windows) and each.ious.max() <= POSITIVE_IOU for label, each in pairs):
        lacking = f"{missed} of {len(pairs)} labels have no candidate moment with an IoU above {POSITIVE_IOU:g}"
        notify("dataset", f"{lacking}; try more --segments or --layout runs")
