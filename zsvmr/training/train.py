"""Train MAN on a dataset, then see whether that paid."""

from dataclasses import dataclass, replace
from pathlib import Path

from zsvmr.bench import Corpus, Dataset, Features, Figures
from zsvmr.bench.experiment import Experiment
from zsvmr.bench.journal import digest, stamp
from zsvmr.bench.measure import index_first
from zsvmr.bench.predictions import Predictions
from zsvmr.bench.scoring import Scorer
from zsvmr.errors import InputError, ModelError
from zsvmr.locator import Locator
from zsvmr.methods import METHODS
from zsvmr.methods.base import Method
from zsvmr.methods.man import Design, Man
from zsvmr.methods.man.checkpoint import load_man
from zsvmr.methods.man.glove import Glove, split_words
from zsvmr.methods.man.inputs import WordVectors
from zsvmr.methods.man.network import POSITIVE_IOU, Network
from zsvmr.moments import Progress, no_progress
from zsvmr.notices import notify
from zsvmr.store.files import OnError
from zsvmr.store.indexer import reraise
from zsvmr.training.examples import describe_backbone, make_examples
from zsvmr.training.fit import fit
from zsvmr.training.recipe import Epoch, Recipe
from zsvmr.training.resume import RunFiles

FOLDER_WORDS = "words.txt"
"""The word vectors that a folder of features may bring, in GloVe's format."""


@dataclass(frozen=True)
class Outcome:
    """`scores` are those of the validation videos, by method. `gain` is man's over adaptive, where that can run."""

    training_queries: int
    validation_videos: list[str]
    epochs: list[Epoch]
    scores: dict[str, Figures]
    gain: Figures | None


def train(
    dataset: Dataset,
    corpus: Corpus,
    locator: Locator,
    checkpoint: Path,
    *,
    design: Design,
    recipe: Recipe,
    glove: Path | None = None,
    device: str = "auto",
    force: bool = False,
    progress: Progress = no_progress,
    on_error: OnError = reraise,
) -> Outcome:
    """Write the best epoch's network to `checkpoint`, going on from where an earlier run of the same kind stopped."""
    encoder = locator.encoder
    if not glove and isinstance(corpus, Features) and (corpus.folder / FOLDER_WORDS).exists():
        glove = corpus.folder / FOLDER_WORDS
    words: WordVectors = Glove(glove) if glove else encoder.token_vectors
    # An untrained network asks for the same frames as a trained one.
    run = Experiment(_with_words(dataset), corpus, locator.using(Man(Network(design, 1, 1), words)), {})
    backbone = describe_backbone(run.dataset, encoder, words, glove)
    labels = digest([run.dataset.by_video[video] for video in run.videos])
    files = RunFiles(checkpoint, design, recipe, backbone, labels, force=force)

    index_first(run, None)
    if missing := len(run.dataset.by_video) - len(run.videos):
        notify("dataset", f"{missing} of {len(run.dataset.by_video)} videos are missing, and are left out")
    examples = make_examples(run, design, words, progress, on_error)
    held = recipe.hold_back(examples)
    training = [each for video in examples if video not in held for each in examples[video]]
    validation = [each for video in examples if video in held for each in examples[video]]
    if not any(each.ious.max() > POSITIVE_IOU for each in training):
        raise InputError(f"{dataset.name}: nothing to learn from, as no training label fits a candidate moment")
    epochs = fit(training, validation, files, device=device, progress=progress)

    held_back = replace(dataset, labels=tuple(label for label in run.dataset.labels if label.video in held))
    run = replace(run, dataset=held_back, settings={"checkpoint": stamp([checkpoint])})
    scores, gain = _compare(run, load_man(checkpoint, encoder, device=device), progress)
    return Outcome(len(training), sorted(held), epochs, scores, gain)


def _with_words(dataset: Dataset) -> Dataset:
    """TEMPO has an empty sentence."""
    return replace(dataset, labels=tuple(label for label in dataset.labels if split_words(label.query)))


def _compare(run: Experiment, man: Man, progress: Progress) -> tuple[dict[str, Figures], Figures | None]:
    """Score man, adaptive and the query-blind answers, as `zsvmr bench` would."""
    scorer, trained = Scorer(run.dataset), _predict(run, man, progress)
    scores, gain = {"man": scorer.score(trained)}, None
    try:
        adaptive = METHODS["adaptive"]()
        zero_shot = _predict(run, run.corpus.suit(adaptive) if isinstance(run.corpus, Features) else adaptive, progress)
    except ModelError as error:
        notify("model", f"no comparison with adaptive: {error}")
    else:
        scores["adaptive"], gain = scorer.score(zero_shot), scorer.gain(trained, zero_shot)
    return scores | scorer.blind({video: run.corpus.footage(video).duration for video in run.videos}), gain


def _predict(run: Experiment, method: Method, progress: Progress) -> Predictions:
    run = replace(run, locator=run.locator.using(method), settings=run.settings | {"method": method.name})
    answers = run.each_video(run.answer, progress, reraise)
    run.journal.discard()
    return Predictions.of(run.dataset, {name: found for part in answers.values() for name, found in part.items()})
