from tests.fakes import write_colour_video

DROP_ONE_STATUS = """new Promise((done) => {
  const real = fetch;
  let dropped = false;
  window.fetch = (address, ...rest) => {
    if (!address.startsWith("/api/status")) return real(address, ...rest);
    if (dropped) return done(), (window.fetch = real)(address, ...rest);
    dropped = true;
    return Promise.reject(new TypeError());
  };
})"""


def test_each_state_says_what_is_going_on(page, gate, serve, folder, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    server = serve(empty)
    page.goto(server.address)
    page.sees("#message", "This page is locked")
    page.goto(server.link)
    page.sees("#message", "Put videos in the served folder")
    assert "token" not in page.get("location.href")
    (folder / "b.mp4").rename(empty / "b.mp4")
    page.sees("#message", "Indexing your videos")
    page.click("#query")
    page.type("???\n")
    gate.set()
    page.sees("#message", "has no words")
    page.search("blue")
    assert "score" not in page.texts("#results")[0]
    page.get(DROP_ONE_STATUS)
    assert page.get("[$('#work').hidden, $('#offline').hidden]") == [False, True]

    server.stop()
    page.press("s")
    page.sees("#unsaved", "Not saved yet")
    server = serve(empty, port=server.service.info.port)
    page.sees("#offline", "started again")
    page.sees("#results li")
    page.get(f"void location.assign({server.link!r})")
    page.wait("$('#unsaved').hidden && $$('#chosen li').length")
    assert len(page.saved()) == 1


def test_steps_occurrences_and_filters(page, calibrated, serve, folder):
    (folder / "trip").mkdir()
    write_colour_video(folder / "trip" / "c.mp4", [("grey", 8), ("red", 12), ("green", 6), ("grey", 14)])
    page.visit(serve(folder)).search("red, then green")
    page.counts("#legend li", 2)
    assert page.texts("#steps span") == page.texts("#legend li") == ["red", "green"]
    assert [each.count(":") for each in page.texts("#results li:first-child .step time")] == [2, 2]

    page.search("the red door opens")
    page.sees("#legend", " → ")

    page.search("red")
    page.click("#every")
    page.sees("#summary", "3 occurrences")
    page.click("#select-all")
    assert len(page.saved()) == 3
    page.choose("[name=folder]", str(folder / "trip"))
    page.sees("#summary", "1 occurrence,")
    page.choose("[name=folder]", "")
    page.click("[name=max_length]")
    page.type("9\n")
    page.sees("#summary", "2 occurrences")
    assert page.get("location.hash") == "#all=true&max_length=9"
    page.reload()
    page.sees("#summary", "2 occurrences")
    assert page.get("$('[name=max_length]').value") == "9"


def test_right_and_wrong_marks_refine_the_search(page, server):
    page.visit(server).browse("b.mp4")
    page.seek(8 / 24)
    page.press("m")
    page.sees("#summary", "Like b.mp4")
    page.search("red or blue")
    first = page.texts("#results li:first-child .name")
    page.click("#results .unlike")
    page.sees("#chips", "Not like")
    page.wait(f"$('#results li:first-child .name').textContent !== {first[0]!r}")
    page.staged()
    page.press("y")
    page.sees("#results .like[aria-pressed=true]")
    page.counts("#chips li", 2)
    page.click("#chips button")
    page.counts("#chips li", 1)
