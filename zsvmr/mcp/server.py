"""The protocol's side: list the tools, and run each call in a thread that reports progress and can be cancelled."""

import asyncio
import inspect
import json
import threading
from base64 import b64encode
from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import count
from typing import TYPE_CHECKING, Any

from mcp import types
from mcp.server import Server
from mcp.server.context import ServerRequestContext
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from zsvmr import __version__
from zsvmr.errors import InputError, ZsvmrError
from zsvmr.mcp import arguments

if TYPE_CHECKING:
    from zsvmr.mcp.tools import Reply, Tools

ARGUMENTS: dict[str, type[arguments.Arguments]] = {
    "locate": arguments.Locate,
    "frames": arguments.Frames,
    "transcript": arguments.Transcript,
    "export": arguments.Export,
}
INSTRUCTIONS = "Search the user's videos with locate, check a moment with frames or transcript, and cut with export."
REPORT_SECONDS = 0.5

Context = ServerRequestContext[Any, Any]


class Cancelled(Exception):
    """Raised from a progress callback, once the client has given up on a call."""


class Assistant:
    """`open_tools` may take long, as when models are downloaded, so the handshake does not wait for it."""

    def __init__(self, open_tools: Callable[[], "Tools"]) -> None:
        self._open_tools, self._lock, self._stack = open_tools, threading.Lock(), ExitStack()
        self._tools: Tools | None = None
        self.server = Server(
            "zsvmr", version=__version__, instructions=INSTRUCTIONS, on_list_tools=_list, on_call_tool=self._call
        )

    async def serve(self) -> None:
        """Until standard input is closed."""
        async with stdio_server() as (reading, writing):
            threading.Thread(target=self._start, daemon=True).start()
            await self.server.run(reading, writing, self.server.create_initialization_options())

    def close(self) -> None:
        self._stack.close()

    def _start(self) -> None:
        with suppress(ZsvmrError, OSError):  # The first call meets it again, and can report it.
            self._opened()

    def _opened(self) -> "Tools":
        with self._lock:
            if self._tools is None:
                tools = self._open_tools()
                self._stack.enter_context(tools.watcher.running())
                self._tools = tools
            return self._tools

    async def _call(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if params.name not in ARGUMENTS:
                raise InputError(f"no tool is called {params.name!r}: use {', '.join(ARGUMENTS)}")
            fields, jpeg = await self._run(context, params.name, ARGUMENTS[params.name](**params.arguments or {}))
        except ValidationError as error:
            first = error.errors()[0]
            return _failure(f"{'.'.join(map(str, first['loc']))}: {first['msg']}; see the tool's input schema")
        except (ZsvmrError, OSError) as error:
            return _failure(str(error))
        content: list[types.ContentBlock] = [types.TextContent(text=json.dumps(fields))]
        if jpeg:
            content.append(types.ImageContent(data=b64encode(jpeg).decode(), mime_type="image/jpeg"))
        return types.CallToolResult(content=content, structured_content=fields)

    async def _run(self, context: Context, name: str, given: arguments.Arguments) -> "Reply":
        cancelled, doing = threading.Event(), "Loading the models"

        def progress(task: str, done: float, total: float) -> None:
            nonlocal doing
            if cancelled.is_set():
                raise Cancelled
            doing = f"{task}: {done / total:.0%}" if total else task

        def work() -> "Reply":
            tools = self._opened()
            progress("Working", 0, 0)
            return tools.call(getattr(tools, name), given, progress)

        job = asyncio.ensure_future(asyncio.to_thread(work))
        try:
            for beat in count():
                await context.session.report_progress(beat, None, doing)
                if (await asyncio.wait([job], timeout=REPORT_SECONDS))[0]:
                    break
            return job.result()
        finally:
            cancelled.set()
            job.cancel()


async def _list(context: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    tools = [
        types.Tool(
            name=name,
            description=inspect.getdoc(model),
            input_schema=model.model_json_schema(),
            annotations=types.ToolAnnotations(
                read_only_hint=name != "export", destructive_hint=False, open_world_hint=False
            ),
        )
        for name, model in ARGUMENTS.items()
    ]
    return types.ListToolsResult(tools=tools)


def _failure(reason: str) -> types.CallToolResult:
    line = " ".join(reason.encode(errors="backslashreplace").decode().split())
    return types.CallToolResult(content=[types.TextContent(text=line)], is_error=True)
