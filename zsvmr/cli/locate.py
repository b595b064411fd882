"""`zsvmr locate`."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from itertools import chain
from pathlib import Path
from typing import Any

import click

from zsvmr.cli.console import complain, notify, reporting
from zsvmr.cli.options import request_options, search_options
from zsvmr.cli.queries import Asked, read_queries
from zsvmr.cli.results import print_json, print_table
from zsvmr.cli.searcher import Searcher
from zsvmr.errors import InputError
from zsvmr.request import MAX_TOP, USUAL_TOP, Request, Result
from zsvmr.selects import share_out
from zsvmr.video.names import EXTENSIONS

EXIT_NOTHING, EXIT_ERROR = 1, 2
SPARE_ANSWERS = 5


@click.command("locate")
@click.argument("arguments", nargs=-1, metavar="PATH... QUERY", type=click.Path(readable=False))
@click.option(
    "--queries", metavar="FILE", type=click.Path(readable=False), help="One query a line; - is standard input."
)
@click.option("--image", metavar="FILE", type=click.Path(readable=False), help="Search with a picture.")
@click.option("--top", type=int, help="Moments for each query.  [default: 5; no limit with --all]")
@click.option("--all", is_flag=True, help="Every occurrence at a confidence of 0.5 or more, in order of time.")
@click.option("--distinct", is_flag=True, help="With --queries: give each stretch only to the query surest of it.")
@request_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines on a terminal too.")
@search_options
def command(
    arguments: tuple[str, ...], queries: str | None, image: str | None, as_json: bool, distinct: bool, **settings: Any
) -> None:
    """Find when something happens, in files or folders.

    Videos that are not indexed yet are indexed first. With --queries, --image or --motion, every argument is a path.
    With --like, the query may be left out.
    """
    paths, batches = read_arguments(arguments, queries, image, settings["motion"], bool(settings["like"]))
    options = {each.name: settings.pop(each.name) for each in fields(Request) if each.name in settings}
    failed = found = asked_any = False

    def fail(error: Exception) -> None:
        nonlocal failed
        failed = True
        complain(error)

    def search(asked: Asked) -> tuple[tuple[Path, ...], Request]:
        return (asked.video,) if asked.video else tuple(paths), asked.request(options, image)

    with reporting() as progress:
        searcher = Searcher(settings, fail, progress)
        for batch in [list(chain.from_iterable(batches))] if distinct else batches:
            searches = [search(asked) for asked in batch if isinstance(asked, Asked)]
            results = _without_doubles(searcher, searches) if distinct else searcher.run_all(searches)
            for asked in batch:
                asked_any = True
                if isinstance(asked, InputError):
                    fail(asked)
                elif (result := next(results)).videos:
                    found |= bool(result.moments)
                    if as_json or not sys.stdout.isatty():
                        print_json([replace(moment, id=asked.id) for moment in result.moments])
                        if queries is not None and not result.moments:
                            notify(f"nothing found for {search(asked)[1].name!r}")
                    else:
                        many = asked.video is not None or len(paths) > 1 or paths[0].is_dir()
                        print_table(asked.query or search(asked)[1].name, result, many_videos=many)
    if queries not in (None, "-") and not asked_any:
        raise InputError(f"{queries}: no queries in this file")
    if failed or (asked_any and not found):
        sys.exit(EXIT_ERROR if failed else EXIT_NOTHING)


def _without_doubles(searcher: Searcher, searches: Sequence[tuple[tuple[Path, ...], Request]]) -> Iterator[Result]:
    """Each query is asked for some answers to spare, in case its best go to others."""
    tops = [request.top or (sys.maxsize if request.all else USUAL_TOP) for _, request in searches]
    wider = [
        (paths, request if request.all else replace(request, top=min(top + SPARE_ANSWERS, MAX_TOP)))
        for (paths, request), top in zip(searches, tops, strict=True)
    ]
    results = list(searcher.run_all(wider))
    for result, moments in zip(results, share_out([each.moments for each in results], tops), strict=True):
        yield replace(result, moments=moments, more=0)


def read_arguments(
    arguments: tuple[str, ...], queries: str | None, image: str | None, motion: bool, has_example: bool = False
) -> tuple[list[Path], Iterable[list[Asked | InputError]]]:
    """The paths to search, and what to look for."""
    paths = [Path(argument) for argument in arguments]
    if "" in (arguments if queries or image or motion else arguments[:-1]):
        raise click.UsageError("a PATH is empty")
    if queries is not None and image is not None:
        raise click.UsageError("--queries and --image do not go together")
    if motion and (queries is not None or image is not None):
        raise click.UsageError("--motion goes with neither --queries nor --image")
    if motion and len(paths) > 1 and " " in arguments[-1] and not os.path.exists(paths[-1]) and not paths[-1].suffix:
        raise click.UsageError(f"--motion takes no query, and {arguments[-1]!r} is not a path")
    if queries is not None:
        return paths, read_queries(queries, need_video=not paths)
    if image is not None or motion or (has_example and (len(paths) < 2 or _is_searchable(arguments[-1]))):
        if not paths:
            raise click.UsageError("give a video or a folder to search")
        return paths, [[Asked(image)]]
    if len(arguments) < 2:
        raise click.UsageError('give a video or a folder, then a query: zsvmr locate video.mp4 "a dog jumps"')
    if _is_video_file(arguments[-1]):
        raise click.UsageError(f"the last argument must be the query, but {arguments[-1]} is a video")
    return paths[:-1], [[Asked(arguments[-1])]]


def _is_searchable(argument: str) -> bool:
    """Whether it is a path and no query. A folder with a bare word for its name needs a slash."""
    return _is_video_file(argument) or (os.path.exists(argument) and not argument.replace(" ", "").isalpha())


def _is_video_file(argument: str) -> bool:
    return argument.rpartition(".")[2].lower() in EXTENSIONS and os.path.isfile(argument)
