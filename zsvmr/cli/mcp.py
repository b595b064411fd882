"""`zsvmr mcp`."""

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zsvmr.cli.options import build_locator, search_options
from zsvmr.server.served import Served

if TYPE_CHECKING:
    from zsvmr.mcp.tools import Tools


@click.command("mcp")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(readable=False))
@click.option("-o", "--out", type=click.Path(file_okay=False, path_type=Path), help="The folder that exports go into.")
@search_options
def command(paths: tuple[str, ...], out: Path | None, **settings: Any) -> None:
    """Let an assistant search these videos, over the Model Context Protocol on standard input and output.

    It can read nothing outside them. Without --out, it can write nothing.
    """
    if "" in paths:
        raise click.UsageError("a PATH is empty")
    from zsvmr.mcp.server import Assistant

    served = Served([Path(path).expanduser().absolute() for path in paths])

    def open_tools() -> "Tools":
        from zsvmr.mcp.tools import Tools

        return Tools(partial(build_locator, settings), served, out and out.expanduser().absolute())

    # Unlike asyncio.run, this does not wait for the threads of cancelled calls. What they write is whole or absent.
    asyncio.new_event_loop().run_until_complete(Assistant(open_tools).serve())
