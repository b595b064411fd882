import av
import pytest

from tests.fakes import write_colour_video

IS_PLAYING = "$('#play').ariaLabel === 'Pause' && !$('video').paused && $('#still').hidden"


def start_late(source, target):
    with av.open(str(source)) as given, av.open(str(target), "w") as output:
        stream = output.add_stream_from_template(given.streams.video[0])
        for packet in filter(lambda packet: packet.size, given.demux(video=0)):
            delay = round(10 / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts + delay, packet.dts + delay, stream
            output.mux(packet)


def test_every_kind_of_file_plays_the_picture_on_its_card(page, colours, serve, tmp_path):
    (folder := tmp_path / "videos").mkdir()
    for name, colour in [("late.mp4", "red"), ("later.mkv", "green")]:
        start_late(write_colour_video(tmp_path / "plain.mp4", [("grey", 14), (colour, 6), ("grey", 8)]), folder / name)
    write_colour_video(folder / "<b>old.avi", [("grey", 20), ("blue", 20), ("grey", 30)])
    page.visit(serve(folder))
    for colour in ("red", "green", "blue"):
        page.search(colour)
        page.shows(colour)
        page.press("Space")
        page.wait(IS_PLAYING)
        page.shows(colour)
    page.sees("#playing", "<b>old.avi")

    page.play_at(16)
    page.wait("$('#play').ariaLabel", "Play")
    minutes, seconds = page.texts("#clock")[0].split()[0].split(":")
    assert 60 * int(minutes) + float(seconds) == pytest.approx(page.ends()[1], abs=0.2)

    page.drag(page.point("#start", y=0.8), page.point("#ticks", 0.05), release=False)
    page.shows("grey")
    page.mouse(page.point("#ticks", 0.4))
    page.shows("blue")
    page.mouse("up")
    page.press("m")
    page.sees("#summary", "Like <b>old.avi at 0:2")


def test_a_browser_without_h264_gets_vp8(page, server):
    page.visit(server)
    page.get("void (HTMLMediaElement.prototype.canPlayType = (type) => (/webm/.test(type) ? 'maybe' : ''))")
    page.search("blue")
    page.click("#play")
    page.wait(IS_PLAYING)
    page.shows("blue")
    assert "kind=webm" in page.get("$('video').src")


def test_marks_go_where_the_playhead_is_and_overwrite_nothing(page, server):
    page.visit(server).search("blue")
    found = page.ends()
    for share, key in [(15 / 24, "i"), (21 / 24, "o")]:
        page.seek(share)
        page.press(key)
    page.has_ends(15, 21)
    page.press("Control+z", "Control+z")
    page.has_ends(*found)

    page.browse("a.mp4")
    for start, end in [(20, 24), (2, 8), (27, 33)]:
        page.seek(start / 36)
        page.click("#mark-in")
        page.seek(end / 36)
        page.press("o", "s")
    assert [(round(each["start"]), round(each["end"])) for each in page.saved()] == [(20, 24), (2, 8), (27, 33)]
    page.back()
    page.sees("#videos li")


def test_trims_outlast_back_reload_and_searching_again(page, server, folder):
    page.visit(server).search("blue")
    start, end = page.ends()
    x, y = page.point("#end", 0.3, 0.8)
    page.drag((x, y), (x + page.get("$('#film').clientWidth") / 4, y))
    page.has_ends(start, end + 6)
    page.search("red")
    page.back()
    page.has_ends(start, end + 6)
    page.reload()
    page.has_ends(start, end + 6)
    write_colour_video(folder / "c.mp4", [("grey", 4)])
    page.click("#newer")
    page.wait("$('#newer').hidden")
    page.has_ends(start, end + 6)


def test_keys_go_to_what_has_the_focus(page, server):
    page.visit(server)
    page.type("red <img src=x>\n")
    page.staged()
    page.reload()
    page.staged()
    page.press("j")
    page.wait("$$('#results li')[1].ariaCurrent", "true")
    page.wait(IS_PLAYING)
    page.press("Space", "/", "Escape")
    assert page.get("[$('#play').ariaLabel, $('#query').value]") == ["Play", "red <img src=x>"]

    page.focus("#results .open")
    page.press("Space")
    page.wait("$('#results li').ariaCurrent", "true")
    page.wait(IS_PLAYING)
    start, end = page.ends()
    page.focus("#end")
    page.press("Shift+ArrowDown", "ArrowDown")
    page.has_ends(start, end - 1.1, within=0.01)
    assert page.get("$('#results li').ariaCurrent") == "true"
    page.press("Control+z")
    page.has_ends(start, end, within=0.01)
    page.press("s", "e")
    assert page.downloaded()[0][0].endswith(".mp4")
