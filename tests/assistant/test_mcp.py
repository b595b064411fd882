"""The MCP server, through the SDK's own client: in this process with the colour encoder, and as a real process."""

import asyncio
import os
import sys
import threading
from base64 import b64decode
from dataclasses import fields
from io import BytesIO
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from tests.fakes import COLOURS, ColourEncoder, write_colour_video
from zsvmr import Locator, Request, Span
from zsvmr.cli.locate import command
from zsvmr.mcp.arguments import Locate
from zsvmr.mcp.server import Assistant, Cancelled
from zsvmr.mcp.tools import Tools
from zsvmr.server.served import Served


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "videos").mkdir()
    write_colour_video(folder / "a.mp4", [("grey", 10), ("red", 6), ("grey", 10)])
    write_colour_video(folder / "b.mp4", [("grey", 4), ("blue", 8), ("grey", 12)])
    write_colour_video(tmp_path / "private.mp4", [("green", 4)])
    return folder


@pytest.fixture
def talk(folder, tmp_path):
    """Run a coroutine function with a client."""

    def talk(conversation, encoder=None, out=tmp_path / "out", before=lambda: None):
        def open_tools():
            before()
            model = encoder or ColourEncoder()
            return Tools(lambda progress: Locator(model=model, progress=progress), Served([folder]), out)

        async def run():
            async with Client(assistant.server) as client:
                return await conversation(client)

        assistant = Assistant(open_tools)
        try:
            return asyncio.run(asyncio.wait_for(run(), 120))
        finally:
            assistant.close()

    return talk


def test_an_assistant_finds_checks_and_cuts(talk, folder, tmp_path):
    async def conversation(client):
        found = (await client.call_tool("locate", {"query": "blue", "top": 1})).structured_content
        [moment] = found["moments"]
        assert (moment["video"], round(moment["start"]), found["searched"]) == (str(folder / "b.mp4"), 4, 2)

        sheet = await client.call_tool("frames", {"video": moment["video"], "start": 2, "end": "0:11", "count": 4})
        image = Image.open(BytesIO(b64decode(sheet.content[1].data)))
        assert sheet.structured_content["times"] == [2, 5, 8, 11]
        assert image.getpixel((image.width * 5 // 8, image.height // 3)) == pytest.approx(COLOURS["blue"], abs=12)
        assert image.crop((0, 0, 60, 20)).convert("L").getextrema()[1] > 200

        asked = {"moments": [moment], "to": "clips", "name": "blue"}
        return [(await client.call_tool("export", asked)).structured_content["files"] for _ in range(2)]

    [first], [second] = talk(conversation)
    assert [Path(each).parent for each in (first, second)] == [tmp_path / "out" / name for name in ("blue", "blue-2")]
    assert Path(first).stat().st_size > 0


def test_locate_has_the_options_of_the_command(talk, folder):
    assert {each.name for each in fields(Request)} & {
        each.name for each in command.params
    } <= Locate.model_fields.keys()

    async def conversation(client):
        for asked, video, start in [
            ({"query": "grey", "paths": str(folder / "a.mp4"), "from": "0:18"}, "a.mp4", 18),
            ({"like": f"{folder / 'a.mp4'}@12", "effort": "fast"}, "a.mp4", 10),
            ({"query": "blue", "method": "window"}, "b.mp4", 2),
        ]:
            moment = (await client.call_tool("locate", asked)).structured_content["moments"][0]
            assert (Path(moment["video"]).name, moment["start"]) == (video, pytest.approx(start, abs=2.6))

    talk(conversation)


def test_a_transcript_comes_in_stretches(talk, folder, monkeypatch):
    monkeypatch.setattr("zsvmr.mcp.tools.MAX_TRANSCRIPT", 30)
    cues = (f"{n}\n00:00:{4 * n:02},000 --> 00:00:{4 * n + 1:02},500\nThis is line {n}.\n" for n in range(1, 6))
    (folder / "a.srt").write_text("\n".join(cues))
    reply = talk(lambda client: client.call_tool("transcript", {"video": str(folder / "a.mp4"), "start": 7}))
    assert [each["text"] for each in reply.structured_content["sentences"]] == ["This is line 2.", "This is line 3."]
    assert reply.structured_content["next"] == 16


def test_nothing_outside_is_read_or_written_and_errors_are_one_line(talk, folder, tmp_path):
    private, own = str(tmp_path / "private.mp4"), {"video": str(folder / "a.mp4"), "start": 0, "end": 1}
    (folder / "link.mp4").symlink_to(private)
    calls = [
        *(
            ("frames", {"video": name}, "outside the")
            for name in (private, f"{folder}/../private.mp4", f"{folder}/link.mp4")
        ),
        ("transcript", {"video": private}, "outside the"),
        ("locate", {"query": "green", "paths": [private]}, "outside the"),
        ("locate", {"like": f"{private}@1"}, "outside the"),
        ("export", {"moments": [own | {"video": private}], "to": "reel"}, "outside the"),
        ("export", {"moments": [own | {"parts": [own, own | {"video": private}]}], "to": "reel"}, "outside the"),
        ("export", {"moments": [own], "to": "csv", "name": "../up"}, "name: "),
        ("export", {"moments": [own], "to": "gif"}, "choose from"),
        ("export", {"moments": [{"video": "a"}], "to": "csv"}, "moment 1"),
        ("frames", {"video": own["video"], "start": 99}, "within the 26 s"),
        ("locate", {"query": "red", "tpo": 1}, "tpo"),
        ("locate", {"query": "red", "from": "soon"}, "not a time"),
        ("locate", {}, "empty"),
        ("search", {}, "use locate"),
    ]

    async def conversation(client):
        for tool, asked, message in calls:
            reply = await client.call_tool(tool, asked)
            assert (reply.is_error, message in reply.content[0].text, "\n" in reply.content[0].text) == (1, 1, 0), reply

    talk(conversation)
    assert not list(tmp_path.glob("out/*"))
    assert "--out" in talk(lambda c: c.call_tool("export", {"moments": [own], "to": "csv"}), out=None).content[0].text


def test_the_handshake_needs_no_model_and_what_is_unindexed_is_named(talk, folder):
    encoder, loaded, indexed = ColourEncoder(), threading.Event(), threading.Event()
    encode = encoder.encode_frames
    encoder.encode_frames = lambda frames: indexed.wait(60) and encode(frames)

    async def conversation(client):
        assert [tool.name for tool in (await client.list_tools()).tools] == ["locate", "frames", "transcript", "export"]
        loaded.set()
        early = (await client.call_tool("locate", {"query": "red", "wait": 0})).structured_content
        assert (early["moments"], len(early["unindexed"])) == ([], 2)

        async def on_progress(progress, total, message):
            if message.startswith("Indexing"):
                indexed.set()

        return await client.call_tool("locate", {"query": "red"}, progress_callback=on_progress)

    late = talk(conversation, encoder, before=lambda: loaded.wait(60)).structured_content
    assert (round(late["moments"][0]["start"]), "unindexed" in late) == (10, False)


def test_a_cancelled_export_stops_and_leaves_nothing(talk, folder, tmp_path, monkeypatch):
    started, stopped = threading.Event(), threading.Event()

    def endless(moments, to, out, progress, **options):
        (out / "half.mp4").touch()
        started.set()
        with pytest.raises(Cancelled):
            while not stopped.wait(0.01):
                progress("Cutting", 0, 1)
        stopped.set()
        raise Cancelled

    async def conversation(client):
        asked = {"moments": [{"video": str(folder / "a.mp4"), "start": 0, "end": 9}], "to": "reel"}
        call = asyncio.ensure_future(client.call_tool("export", asked))
        await asyncio.to_thread(started.wait, 60)
        call.cancel()
        return await asyncio.to_thread(stopped.wait, 60)

    monkeypatch.setattr("zsvmr.mcp.tools.export", endless)
    assert talk(conversation)
    assert not list(tmp_path.glob("out/*"))


def test_the_command_with_the_real_model(sample_video):
    async def conversation():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "zsvmr", "mcp", str(sample_video)], env=dict(os.environ)
        )
        async with Client(server) as client:
            return await client.call_tool("locate", {"query": "a cup of coffee", "all": True, "wait": 300})

    [moment] = asyncio.run(conversation()).structured_content["moments"]
    assert Span(moment["start"], moment["end"]).iou(Span(12, 19)) > 0.9
