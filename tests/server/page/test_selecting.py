import csv
import json
import threading

from zsvmr.export import read_moments
from zsvmr.folders import data_folder


def colours_of(moments):
    return [each["query"] for each in moments]


def select(page, *sentences):
    for sentence in sentences:
        page.search(sentence)
        page.click("#results .pick")


def manage(page, command):
    page.click("#show-manage")
    page.click(f"#{command}")


def test_a_selection_outlasts_its_tab_its_server_and_a_rename(new_page, serve, server, folder):
    select(first := new_page().visit(server), "red", "blue")
    first.press("Space")
    first.wait("$('#play').ariaLabel", "Pause")
    first.focus("#start")
    first.press("Shift+ArrowLeft")
    ends = first.ends()
    first.saved()
    server.stop()
    (folder / "a.mp4").rename(away := folder.parent / "away.mp4")

    page = new_page().visit(server := serve(folder))
    page.sees("#chosen .faulty", "The file is missing")
    (folder / "b.mp4").rename(folder / "renamed.mp4")
    page.sees("#chosen li", "renamed.mp4")
    away.rename(folder / "back.mp4")
    page.sees("#chosen li", "back.mp4")
    page.click("#chosen .show")
    page.wait("$('#still').hidden && $('video').readyState > 1")
    page.shows("red")
    page.search("blue")
    page.wait("$('#results .pick').ariaPressed", "true")
    assert page.ends() == ends
    red, blue = read_moments(data_folder() / "selections" / "Selection.jsonl")
    assert (red.video, blue.video) == (str(folder / "back.mp4"), str(folder / "renamed.mp4"))
    assert [blue.start, blue.end] == ends


def test_two_tabs_reorder_clear_name_and_load(new_page, server, tmp_path):
    other, page = new_page().visit(server), new_page().visit(server)
    select(other, "blue")
    select(page, "red", "grey")
    page.counts("#chosen li", 3)
    page.sees("#chosen li:nth-child(2)", "a.mp4red")
    page.drag(page.point("#chosen li:nth-child(3) .show"), page.point("#chosen li:nth-child(1) .show"))
    page.focus("#chosen li:nth-child(2) .later")
    page.press("Enter")
    assert colours_of(page.saved()) == ["grey", "red", "blue"]
    assert page.get("document.activeElement === $('#chosen li:nth-child(3) .later')")
    manage(page, "clear")
    assert page.saved() == []
    page.click("#undo")
    assert colours_of(page.saved()) == ["grey", "red", "blue"]

    manage(page, "rename")
    page.type("Day 1/2\n")
    other.wait("$('#selections').value", "Day 1/2")
    manage(page, "create")
    page.type("Day 1/2\n")
    page.sees("#name-fault", "already")
    page.type("b\n")
    page.sees("#total", "Nothing selected")
    found = server.get("locate", q="red", top=2).json()
    lines = [*found, found[0], {"video": "elsewhere.mp4", "start": 1, "end": "0:02"}]
    (listed := tmp_path / "found.jsonl").write_text("\n".join(map(json.dumps, lines)), "utf-16")
    page.upload("#moments-file", listed)
    page.sees("#remark", "added 3 moments; 1 selected already; 1 not in this library")
    assert len(page.saved("Day 1%2F2b")) == 3
    manage(page, "delete")
    page.wait("$('#selections').value", "Day 1/2")
    page.press("Control+z")
    page.sees("#chosen .faulty", "elsewhere.mp4")
    assert len(page.saved("Day 1%2F2b")) == 3


def test_an_export_shows_progress_can_be_cancelled_and_leaves_out_what_is_gone(page, server, folder, monkeypatch):
    select(page.visit(server), "red", "blue")
    ended = threading.Event()

    def endless(*arguments, progress, **options):
        try:
            while not ended.wait(0.01):
                progress("Cutting clips", 1, 4)
        finally:
            ended.set()

    with monkeypatch.context() as patch:
        patch.setattr("zsvmr.server.download.export", endless)
        page.click("#save")
        page.wait("$('#export-progress').value", 0.25)
        page.click("#cancel")
        page.sees("#remark", "cancelled")
        assert ended.wait(30)

    (folder / "a.mp4").unlink()
    page.choose("#format", "csv")
    page.double_click("#save")
    page.sees("#remark", "Exported without 1 marked moment")
    page.sees("#chosen li:first-child.faulty", "The file is missing")
    [(name, table)] = page.downloaded()
    [row] = csv.DictReader(table.decode("utf-8-sig").splitlines())
    assert (name, row["video"]) == ("moments.csv", str(folder / "b.mp4"))
    assert [float(row["start"]), float(row["end"])] == page.ends()
