"""Chromium and Firefox behind one small interface, with real keys and a real mouse.

Playwright drives Chromium. It cannot drive a distribution's Firefox, so that is spoken to in WebDriver BiDi.
"""

import json
import shutil
import subprocess
import time
from base64 import b64decode
from contextlib import contextmanager
from itertools import count

from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

PATIENCE = 30
QUIET_CHROMIUM = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "toolkit.telemetry.enabled": False,
}
WEBDRIVER_KEYS = {
    "Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008", "Control": "\ue009", "Alt": "\ue00a", "Escape": "\ue00c",
    "Space": " ", "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015",
    "Delete": "\ue017",
}  # fmt: skip
PRELUDE = "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];"
ON_EVERY_PAGE = """() => {
  const later = setTimeout; // What polls once a second polls sooner.
  window.setTimeout = (work, delay, ...rest) => later(work, Math.min(delay ?? 0, 200), ...rest);
  const note = (text) => (sessionStorage.errors = `${sessionStorage.errors ?? ""}${text}\\n`);
  addEventListener("error", (event) => event.message && note(`${event.message} ${event.error?.stack}`));
  addEventListener("unhandledrejection", (event) => note(`${event.reason} ${event.reason?.stack}`));
  addEventListener("securitypolicyviolation", (event) => note(`${event.violatedDirective} ${event.blockedURI}`));
}"""


class Tab:
    """Expressions are JavaScript, with `$` and `$$` to find elements."""

    def get(self, expression):
        script = f"(async () => {{ {PRELUDE} return JSON.stringify(await ({expression}) ?? null); }})()"
        return json.loads(self.evaluate(script))

    def wait(self, expression, wanted=True):
        """Until the expression has the wanted value, or any that is true. One that fails is tried again."""
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                if (found := self.get(expression)) == wanted or (wanted is True and found):
                    return found
            except Exception as error:
                found = error
            assert time.monotonic() < deadline, f"{expression} is {found!r}, not {wanted!r}"
            time.sleep(0.03)

    def sees(self, selector, text=""):
        shown = f"$$({json.dumps(selector)}).filter((each) => each.checkVisibility())"
        self.wait(f"{shown}.some((each) => each.textContent.includes({json.dumps(text)}))")

    def point(self, selector, x=0.5, y=0.5):
        """A place in an element, in shares of its size, once the element can be hit there."""
        return self.wait(f"""(() => {{
          const element = $({json.dumps(selector)});
          element.scrollIntoView({{ block: "nearest" }});
          const box = element.getBoundingClientRect();
          const place = [box.x + box.width * {x}, box.y + box.height * {y}].map(Math.round);
          return element.contains(document.elementFromPoint(...place)) && place;
        }})()""")

    def click(self, selector, x=0.5, y=0.5):
        self.drag(self.point(selector, x, y))

    def focus(self, selector):
        self.sees(selector)
        self.get(f"$({json.dumps(selector)}).focus()")

    def choose(self, selector, value):
        """For pickers that the system draws, which no page can reach."""
        self.sees(selector)
        element = f"Object.assign($({json.dumps(selector)}), {{ value: {json.dumps(value)} }})"
        self.get(f"{element}.dispatchEvent(new Event('change', {{ bubbles: true }}))")

    def drag(self, start, *path, release=True):
        self.mouse(start, "down", *path, *["up"] * release)

    def reload(self):
        self.get("(window.isOld = true, setTimeout(() => location.reload()))")
        self.wait("!window.isOld && document.readyState === 'complete'")

    def back(self):
        self.get("new Promise((done) => (addEventListener('popstate', () => done()), history.back()))")


class ChromiumTab(Tab):
    def __init__(self, browser):
        self.context = browser.new_context()
        self.context.add_init_script(f"({ON_EVERY_PAGE})()")
        self.page = self.context.new_page()
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.goto, self.evaluate, self.close = self.page.goto, self.page.evaluate, self.context.close
        self.type, self.upload = self.page.keyboard.type, self.page.set_input_files
        self.requests, self._downloads = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("download", lambda download: self._downloads.append(download))

    def downloads(self):
        self.get("0")
        return [(each.suggested_filename, each.path().read_bytes()) for each in self._downloads]

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def press(self, *chords):
        for chord in chords:
            self.page.keyboard.press(chord)

    def mouse(self, *steps):
        for step in steps:
            getattr(self.page.mouse, step)() if isinstance(step, str) else self.page.mouse.move(*step)

    def double_click(self, selector):
        self.page.mouse.dblclick(*self.point(selector))

    def screenshot(self):
        return self.page.screenshot()


class FirefoxTab(Tab):
    def __init__(self, bidi, downloads):
        self.bidi, self.folder = bidi, downloads
        self.user = bidi("browser.createUserContext")["userContext"]
        self.context = bidi("browsingContext.create", type="window", userContext=self.user)["context"]
        bidi("script.addPreloadScript", functionDeclaration=ON_EVERY_PAGE, contexts=[self.context])

    def _send(self, method, **params):
        return self.bidi(method, context=self.context, **params)

    def _events(self, method):
        return [each for name, each in self.bidi.events if name == method and each["context"] == self.context]

    def _run(self, script):
        answer = self.bidi("script.evaluate", expression=script, target={"context": self.context}, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"]

    @property
    def requests(self):
        return [each["request"]["url"] for each in self._events("network.beforeRequestSent")]

    def downloads(self):
        self.get("0")
        names = [each["suggestedFilename"] for each in self._events("browsingContext.downloadWillBegin")]
        ends = self._events("browsingContext.downloadEnd")
        return [(name, (self.folder / end["filepath"]).read_bytes()) for name, end in zip(names, ends, strict=False)]

    def goto(self, address):
        self._send("browsingContext.navigate", url=address, wait="complete")

    def evaluate(self, script):
        return self._run(script).get("value")

    def close(self):
        self.bidi("browser.removeUserContext", userContext=self.user)

    def resize(self, width, height):
        self._send("browsingContext.setViewport", viewport={"width": width, "height": height})

    def press(self, *chords):
        actions = []
        for chord in chords:
            keys = [WEBDRIVER_KEYS.get(key, key) for key in (chord.split("+") if len(chord) > 1 else chord)]
            actions += [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self._send("input.performActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def type(self, text):
        self.press(*("Enter" if letter == "\n" else letter for letter in text))

    def mouse(self, *steps):
        actions = [
            {"type": f"pointer{step.title()}", "button": 0}
            if isinstance(step, str)
            else {"type": "pointerMove", "x": round(step[0]), "y": round(step[1])}
            for step in steps
        ]
        self._send("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])

    def double_click(self, selector):
        self.mouse(self.point(selector), "down", "up", "down", "up")

    def upload(self, selector, path):
        element = self._run(f"document.querySelector({json.dumps(selector)})")
        self._send("input.setFiles", element={"sharedId": element["sharedId"]}, files=[str(path)])

    def screenshot(self):
        return b64decode(self._send("browsingContext.captureScreenshot")["data"])


class Bidi:
    def __init__(self, socket):
        self.socket, self.numbers, self.events = socket, count(), []

    def __call__(self, method, **params):
        self.socket.send(json.dumps({"id": (number := next(self.numbers)), "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(2 * PATIENCE))).get("id") != number:
            self.events.append((message.get("method"), message.get("params")))
        assert message["type"] == "success", message["message"]
        return message["result"]


@contextmanager
def chromium(folder):
    """Yield what opens a tab that shares nothing with the others."""
    path = _program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as tool, tool.chromium.launch(executable_path=path, args=QUIET_CHROMIUM) as browser:
        yield lambda: ChromiumTab(browser)


@contextmanager
def firefox(folder):
    """The same. `folder` takes its profile and downloads."""
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    settings = QUIET_FIREFOX | downloads | {"browser.download.alwaysOpenPanel": False, "media.autoplay.default": 0}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
    (folder / "user.js").write_text("".join(lines))
    command = [_program("firefox-esr", "firefox"), "--headless", "--profile", folder, "--remote-debugging-port=0"]
    with (log := folder / "log").open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as run:
        try:
            while "listening on " not in log.read_text():
                assert run.poll() is None, log.read_text()
                time.sleep(0.05)
            address = log.read_text().partition("listening on ")[2].split()[0]
            with connect(f"{address}/session", proxy=None, max_size=None, max_queue=None, ping_interval=None) as socket:
                bidi = Bidi(socket)
                bidi("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "accept"}})
                bidi("session.subscribe", events=["network.beforeRequestSent", "browsingContext"])
                yield lambda: FirefoxTab(bidi, folder)
        finally:
            run.terminate()


def _program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"these tests need {names[0]} on the PATH"
    return path
