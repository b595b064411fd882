"""`zsvmr train`."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from zsvmr.cli.bench import EXIT_ERROR, dataset_options
from zsvmr.cli.bench_runs import open_corpus
from zsvmr.cli.console import complain, printable, reporting
from zsvmr.cli.options import Settings, model_options, reader_options
from zsvmr.errors import VideoError
from zsvmr.methods.man.design import DIDEMO, Alignment, Design, Layout
from zsvmr.training.recipe import Recipe, best_of

if TYPE_CHECKING:
    from zsvmr.training.train import Outcome

_FILE = click.Path(path_type=Path, readable=False)


def _setting(flag: str, kind: Any, text: str) -> Callable[[Any], Any]:
    """An option for a field of `Design` or `Recipe`. Left out, it is None, since the default depends on the dataset."""
    name = flag.removeprefix("--").replace("-", "_")
    usual, didemo = (getattr(owner if hasattr(owner, name) else Recipe, name) for owner in (Design, DIDEMO))
    default = usual if usual == didemo else f"{usual}; for DiDeMo {didemo}"
    kind = click.Choice(choices) if (choices := get_args(kind)) else kind
    return click.option(flag, type=kind, help=f"{text}  [default: {default}]")


def _given(owner: type, options: Settings) -> dict[str, Any]:
    return {each.name: options[each.name] for each in fields(owner) if options.get(each.name) is not None}


@click.command("train")
@dataset_options
@click.option("-o", "--output", required=True, type=_FILE, metavar="CHECKPOINT", help="Where the best epoch is kept.")
@click.option("--force", is_flag=True, help="Start again and replace CHECKPOINT, rather than resume.")
@click.option("--glove", type=_FILE, metavar="FILE", help="Word vectors, in place of the text model's token table.")
@_setting("--epochs", int, "Passes over the labels. Raise it to train further.")
@_setting("--batch", int, "Queries in each step.")
@_setting("--learning-rate", float, "Adam's.")
@_setting("--validation", float, "The share of the videos that is held back.")
@_setting("--seed", int, "Of the split, the first weights and the order of the labels.")
@_setting("--alignment", Alignment, "The filters that weight the clips (Eq. 2).")
@_setting("--cells", int, "Graph cells (Eq. 4). The base model is --alignment none --cells 0.")
@click.option("--refinement", is_flag=True, help="Refine the clips by the query first (Luo et al.).")
@_setting("--width", int, "Channels in each layer.")
@_setting("--clips", int, "Clips into which a video is cut.")
@_setting("--segments", int, "The shortest candidate is one of this many parts of a video.")
@_setting("--layout", Layout, "The candidates: segments doubled again and again, or every run of them.")
@_setting("--gap", float, "Seconds between the frames read from a video, at most.")
@_setting("--max-words", int, "Words read of a query.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@model_options
@reader_options
def command(output: Path, as_json: bool, **options: Any) -> None:
    """Train MAN on labelled moments, for `--method man --checkpoint CHECKPOINT`.

    An interrupted run goes on where it stopped. At the end, MAN and the zero-shot method are compared on the
    videos that were held back.
    """
    from zsvmr.bench import load_dataset
    from zsvmr.bench.benchmarks import BENCHMARKS

    unreadable: list[VideoError] = []

    def fail(error: VideoError) -> None:
        unreadable.append(error)
        complain(error)

    with reporting() as progress:
        recipe = Recipe(**_given(Recipe, options))
        split = options["split"] or ("train" if options["dataset"].lower() in BENCHMARKS else None)
        dataset = load_dataset(options["dataset"], options["data"], split=split)
        design = replace(DIDEMO if dataset.rule == "didemo" else Design(), **_given(Design, options))
        corpus, locator = open_corpus(dataset, options, progress, recipe.seed)

        from zsvmr.training.train import train

        choices = {name: options[name] for name in ("glove", "device", "force")}
        outcome = train(
            dataset, corpus, locator, output, design=design, recipe=recipe, progress=progress, on_error=fail, **choices
        )
    if as_json:
        summary = {"checkpoint": str(output), "best_epoch": best_of(outcome.epochs).number}
        click.echo(json.dumps(summary | {"settings": asdict(design) | asdict(recipe)} | asdict(outcome)))
    else:
        _print(output, outcome)
    if unreadable:
        sys.exit(EXIT_ERROR)


def _print(output: Path, outcome: "Outcome") -> None:
    from zsvmr.cli.bench_tables import print_figures

    best, man = best_of(outcome.epochs), outcome.scores["man"]
    click.echo(
        f"{printable(output)}: epoch {best.number} of {len(outcome.epochs)}, "
        f"trained on {outcome.training_queries:,} queries\n"
        f"On {man.queries:,} queries in {len(outcome.validation_videos):,} held-back videos, in percent, "
        "with 95% intervals. These videos chose the epoch, which flatters man."
    )
    columns = outcome.scores
    if outcome.gain:
        columns = {"man": man, "adaptive": columns["adaptive"], "man - adaptive": outcome.gain} | columns
    print_figures({name: asdict(scores) for name, scores in columns.items()})
