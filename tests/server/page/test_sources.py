import av
import numpy as np

from zsvmr.export import read_moments
from zsvmr.folders import data_folder

CAPTIONS = """1
00:00:02,000 --> 00:00:06,000
Welcome to the <b>harbour</b> &lt;img&gt; tour.

2
00:00:10,000 --> 00:00:14,000
The lighthouse was built from granite.

3
00:00:17,000 --> 00:00:21,000
Please mind the slippery steps.
"""


def write_visits(path):
    """A square crosses the left half from 3 to 7 s, and the right half from 20 to 24 s."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=5, options={"preset": "ultrafast"})
        stream.width, stream.height = 160, 120
        for time in np.arange(0, 30, 0.2):
            pixels = np.full((120, 160, 3), 128, np.uint8)
            for start, left in [(3, 0), (20, 90)]:
                if start <= time < start + 4:
                    pixels[40:80, (x := left + int(10 * (time - start))) : x + 24] = 250
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())


def test_speech_is_shown_followed_and_cut_by_its_words(page, colours, serve, folder):
    (folder / "b.srt").write_text(CAPTIONS)
    (server := serve(folder)).wait_until(unheard=0)
    page.visit(server).choose("[name=in]", "speech")
    page.search("lighthouse built from granite")
    page.sees("#results .said", "The lighthouse was built from granite.")
    assert page.texts("#results li:first-child mark") == ["lighthouse", "built", "from", "granite"]
    page.sees("#lines [aria-current]", "lighthouse")
    page.sees("#legend", "(said)")
    assert page.get("location.hash") == "#in=speech"

    page.click("#lines p:nth-child(3) time")
    page.sees("#clock", "0:17.0")
    line = "#lines p:nth-child(3) span"
    page.drag(page.point(line, 0.3), page.point(line, 0.5), page.point(line, 0.7))
    page.click("#take")
    page.press("t", "ArrowUp", "Shift+ArrowUp", "Enter")
    page.counts("#chosen li", 2)
    words, lines = page.saved()
    assert words["said"] == "mind the slippery"
    assert 17 < words["start"] < words["end"] < 21
    assert (lines["start"], lines["end"]) == (2, 14)


def test_a_recording_is_one_item_on_the_wall_clock(page, colours, serve, camera):
    page.visit(serve(camera))
    assert page.get("$$('#videos li').length") == 1
    page.sees("#videos li", "4 files")
    page.search("red")
    page.sees("#results b", "22:00:0")
    page.sees("#ticks", "22:00:20")
    page.sees("#gaps span")
    page.wait("$('#legend .activity').textContent", "activity")
    start, end = page.ends()
    page.play_at(8)
    page.press("s", "Space")
    page.wait(f"$('#play').ariaLabel === 'Play' && $('#clock').textContent.startsWith('22:00:{int(end - 0.05)}')")
    page.saved()
    [moment] = read_moments(data_folder() / "selections" / "Selection.jsonl")
    assert [(part.start, part.end) for part in moment.parts] == [(start, 10), (0, round(end - 10, 3))]

    page.seek(40 / 60)
    page.sees("#clock", "22:00:50")
    page.shows("blue")
    (camera / "2026-03-14_22-00-00.mp4").unlink()
    page.sees("#chosen .faulty")
    page.wait("$('#start').ariaValueMin", "10")
    page.sees("#clock", "22:00:50")
    page.click("#dates")
    page.choose("[name=since]", "2026-03-14T22:05")
    page.sees("#message", "outside the footage")


def test_movement_in_a_region_that_is_drawn_or_set_with_keys(page, colours, serve, tmp_path):
    write_visits(tmp_path / "yard.mp4")
    page.visit(serve(tmp_path)).click("#motion")
    page.sees("#summary", "2 movements")
    page.staged()
    page.click("#draw")
    page.drag(page.point("#region", 0.55, 0.1), page.point("#region", 0.98, 0.9))
    page.sees("#summary", "1 movement,")
    page.has_ends(20, 24, within=1)
    page.press("r", *["ArrowLeft"] * 12, "Enter")
    page.has_ends(3, 7, within=1)
    page.sees("#summary", "1 movement,")
