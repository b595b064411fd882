"""The `zsvmr` command: finds the subcommand, and turns failures into one line and an exit code."""

import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from zsvmr import __version__
from zsvmr.cli.console import complain
from zsvmr.errors import ZsvmrError

COMMANDS = (
    "locate",
    "watch",
    "index",
    "transcript",
    "explain",
    "export",
    "serve",
    "mcp",
    "bench",
    "calibrate",
    "train",
    "cache",
    "download",
)
"""Each is `command` in the module of its name, imported only when it is asked for."""

EXIT_ERROR, EXIT_INTERRUPTED, EXIT_CLOSED_PIPE = 2, 130, 0


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"zsvmr.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(EXIT_INTERRUPTED)
        except BrokenPipeError:
            # Python flushes standard output once more at exit, and would report the closed pipe then.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(EXIT_CLOSED_PIPE)
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            complain(error.format_message())
        except (ZsvmrError, OSError) as error:
            complain(error)
        ctx.exit(EXIT_ERROR)


@click.group("zsvmr", cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="zsvmr")
def main() -> None:
    """Find when something happens in your videos, from a sentence."""


def run() -> None:
    """The program's entry: `main`, in a process that starts and ends quickly.

    Collecting garbage while torch is imported, and taking it apart at exit, would add a third to a query's time.
    Every write is finished or undone by the time `main` ends, so threads that are still busy need no waiting for.
    """
    gc.set_threshold(200_000)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, which takes cores from the encoder.
    try:
        main()
    except SystemExit as leaving:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(int(leaving.code or 0))
