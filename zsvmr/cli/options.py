"""The options that choose a method and a model, and the objects that they stand for."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import Field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from zsvmr.clock import parse_time
from zsvmr.encoders import DEFAULT_MODEL, PRECISIONS, Encoder, open_encoder
from zsvmr.errors import InputError
from zsvmr.methods import METHODS, Method
from zsvmr.moments import Progress, Where, no_progress
from zsvmr.speech import DEFAULT_WHISPER
from zsvmr.video import READERS

if TYPE_CHECKING:
    from zsvmr.locator import Locator

Command = TypeVar("Command", bound=Callable[..., Any])
Settings = Mapping[str, Any]


class Time(click.ParamType):  # type: ignore[type-arg]  # Generic only in later releases of click.
    name = "time"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return parse_time(str(value))
        except InputError as error:
            self.fail(str(error), param, ctx)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator, shown in the order given."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _constants() -> Iterator[tuple[str, "Field[Any]"]]:
    """The methods' fields that have help, which is what makes them options."""
    for name, method in METHODS.items():
        yield from ((name, field) for field in fields(method) if "help" in field.metadata)  # type: ignore[arg-type]


def _flag(field: "Field[Any]") -> str:
    return field.name.strip("_").replace("_", "-")


def _constant_option(method: str, field: "Field[Any]") -> Callable[[Any], Any]:
    flag, text = _flag(field), f"{method}: {field.metadata['help']}  [default: {field.default}]"
    if field.type is bool:
        return click.option(f"--{flag}/--no-{flag}", field.name, default=None, help=text)
    kind = click.Choice(choices) if (choices := get_args(field.type)) else field.type
    return click.option(f"--{flag}", field.name, type=kind, help=text)


EXAMPLE = "FILE[@TIME]"
steering_options = together(
    click.option("--not", "not_", metavar="TEXT", multiple=True, help="What must not be seen. May be repeated."),
    click.option(
        "--like", metavar=EXAMPLE, multiple=True, help="A right picture or frame; add #X,Y,W,H for a part of it."
    ),
    click.option("--unlike", metavar=EXAMPLE, multiple=True, help="A wrong one. Both may be repeated."),
    click.option("--min-length", type=Time(), help="Leave out shorter moments."),
    click.option("--max-length", type=Time(), help="Leave out longer moments."),
    click.option("--shots", is_flag=True, help="Widen moments to whole shots, cut to the frame."),
)
request_options = together(
    steering_options,
    click.option("--exclude", metavar="GLOB", multiple=True, help="Leave out these files. May be repeated."),
    click.option(
        "--min-confidence", type=float, help="Leave out less certain moments (0 to 1). Exit 1 if none is left."
    ),
    click.option("--from", "start", type=Time(), help="Search each file from here: seconds or h:mm:ss."),
    click.option("--to", "end", type=Time(), help="Search each file up to here."),
    click.option(
        "--in", "in_", type=click.Choice(get_args(Where)), default="all", show_default=True, help="Where to look."
    ),
    click.option("--since", metavar="WHEN", help='From this time on the wall clock: "yesterday 22:00", "2 hours ago".'),
    click.option("--until", metavar="WHEN", help="Up to this time on the wall clock."),
    click.option("--motion", is_flag=True, help="Find any movement, with no query."),
    click.option("--region", metavar="X,Y,W,H", help="With --motion: where, in fractions of the picture."),
)
device_option = click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda, cuda:N or mps.")
whisper_option = click.option(
    "--whisper", default=DEFAULT_WHISPER, show_default=True, help="Transcribes speech: a repository or a folder."
)
model_options = together(
    click.option(
        "--model",
        default=DEFAULT_MODEL,
        show_default=True,
        help="An open_clip model: a Hugging Face repository, ARCHITECTURE:TAG, or a folder.",
    ),
    device_option,
    click.option("--precision", type=click.Choice(PRECISIONS), default="auto", help="Of the image tower."),
)
reader_options = together(
    click.option("--decoder", type=click.Choice(READERS), default="pyav", show_default=True, help="The video reader."),
    click.option("--exact", is_flag=True, help="Sample at fixed times and encode still frames too. Slower."),
)
search_options = together(
    click.option("--method", type=click.Choice([*METHODS, "man"]), default="adaptive", show_default=True),
    click.option("--checkpoint", type=click.Path(path_type=Path), help="man: the file that `zsvmr train` wrote."),
    model_options,
    whisper_option,
    reader_options,
    *(_constant_option(method, field) for method, field in _constants()),
)


def build_encoder(settings: Settings, progress: Progress = no_progress) -> Encoder:
    """`settings["model"]` is a name, or an encoder already."""
    model = settings["model"]
    if isinstance(model, str):
        return open_encoder(model, device=settings["device"], precision=settings["precision"], progress=progress)
    return model  # type: ignore[no-any-return]


def build_method(settings: Settings) -> Method:
    """An option of another method is refused, since ignoring it would pass off one experiment as another."""
    name, given = settings["method"], {}
    for owner, field in _constants():
        if settings.get(field.name) is not None:
            if owner != name:
                raise InputError(f"--{_flag(field)} is an option of --method {owner}, not of {name}")
            given[field.name] = settings[field.name]
    if (name == "man") != (settings.get("checkpoint") is not None):
        raise InputError("--method man and --checkpoint go together")
    if name != "man":
        return METHODS[name](**given)
    from zsvmr.training import load_man

    return load_man(settings["checkpoint"], build_encoder(settings), device=settings["device"])


def build_locator(settings: Settings, progress: Progress = no_progress) -> "Locator":
    from zsvmr.locator import Locator

    encoder = build_encoder(settings, progress)
    method = build_method({**settings, "model": encoder})
    return Locator(
        method=method,
        model=encoder,
        device=settings.get("device", "auto"),
        decoder=settings["decoder"],
        exact=settings["exact"],
        whisper=settings.get("whisper", DEFAULT_WHISPER),
        progress=progress,
    )
