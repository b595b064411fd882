"""Each test runs in Chromium and in Firefox. An error in the page, or a request to another host, fails it."""

import json
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from tests import browsers
from zsvmr.folders import data_folder

SHOWN_COLOUR = """(() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.drawImage($("#still").hidden ? $("video") : $("#still"), 0, 0, 1, 1);
  const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
  return !alpha ? "none" : red > green + 80 ? "red" : blue > green + 80 ? "blue" : green > red + 80 ? "green" : "grey";
})()"""
ENDS = "['#start', '#end'].map((id) => Number($(id).ariaValueNow))"


class Page:
    """A tab, and what a user does with the page in it."""

    def __init__(self, tab):
        self.tab = tab

    def __getattr__(self, name):
        return getattr(self.tab, name)

    def visit(self, server):
        self.goto(server.link)
        self.sees("#videos li")
        return self

    def search(self, sentence):
        self.click("#query")
        self.press("Control+a")
        self.type(f"{sentence}\n")
        self.staged()

    def staged(self):
        """Wait for a moment to be open. It plays slowly, so that it does not end while a test looks at it."""
        self.wait("!document.body.matches('.searching') && !$('#work').hidden && !$('#timeline').hidden")
        self.play_at(0.1)

    def play_at(self, rate):
        self.get(f"void Object.assign($('video'), {{ defaultPlaybackRate: {rate}, playbackRate: {rate} }})")

    def browse(self, name):
        self.click("#brand")
        self.click(f"#videos button[title$={json.dumps(name)}]")
        self.staged()

    def shows(self, colour):
        self.wait(SHOWN_COLOUR, colour)

    def ends(self):
        return self.get(ENDS)

    def has_ends(self, start, end, within=0.2):
        self.wait(f"(([start, end]) => Math.max(Math.abs(start - {start}), Math.abs(end - {end})) <= {within})({ENDS})")

    def seek(self, share):
        self.click("#ticks", share)

    def texts(self, selector):
        return self.get(f"$$({json.dumps(selector)}).map((each) => each.textContent)")

    def counts(self, selector, number):
        self.wait(f"String($$({json.dumps(selector)}).length)", str(number))

    def saved(self, name="Selection"):
        """The selection's file, once the page says that it is written."""
        self.wait("$('#tray').dataset.saved", "true")
        return list(map(json.loads, (data_folder() / "selections" / f"{name}.jsonl").read_text().splitlines()))

    def downloaded(self, number=1):
        for _ in range(browsers.PATIENCE * 20):
            if len(files := self.downloads()) >= number:
                return files
            self.get("new Promise((done) => setTimeout(done, 50))")
        pytest.fail("nothing was downloaded")


@pytest.fixture(scope="package", params=[browsers.chromium, browsers.firefox])
def new_tab(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as new_tab:
        yield new_tab


@pytest.fixture
def new_page(new_tab, serve):
    with ExitStack() as stack:

        def check(tab):
            errors, requests = tab.get("sessionStorage.errors"), tab.requests
            tab.close()
            assert errors is None
            assert {urlsplit(each).hostname for each in requests} == {"127.0.0.1"}
            assert not any("token" in each.partition("#")[0] for each in requests)

        def open_page():
            stack.callback(check, tab := new_tab())
            tab.resize(1280, 800)
            return Page(tab)

        yield open_page


@pytest.fixture
def page(new_page):
    return new_page()
