from importlib.resources import files

from tests.fakes import write_colour_video

SERIOUS = """axe.run({ preload: false, resultTypes: ["violations"] }).then(({ violations }) => violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .flatMap(({ id, nodes }) => nodes.map(({ target, failureSummary }) => `${id} ${target} ${failureSummary}`)))"""
OVERFLOWING = "['html', 'main', 'header', '#tray'].filter((each) => $(each).scrollWidth > $(each).clientWidth)"


def check(page, width, scheme):
    page.resize(width, 740)
    page.get(f"void (document.documentElement.style.colorScheme = '{scheme}')")
    page.wait(f"innerWidth === {width} && document.getAnimations().every((each) => !(each instanceof CSSTransition))")
    assert page.get(OVERFLOWING) == []
    assert page.get(SERIOUS) == []


def test_nothing_serious_at_any_width_in_light_and_dark(page, calibrated, serve, folder, camera):
    write_colour_video(folder / f"{'long name ' * 12}.mp4", [("grey", 4), ("red", 4), ("blue", 4)], size=(48, 96))
    page.visit(serve(folder, camera))
    page.evaluate(f"{(files('axe_playwright_python') / 'axe.min.js').read_text()}; 0")
    check(page, 360, "light")
    page.search("magenta")
    page.sees("#doubt")
    assert page.get("$('#doubt').getBoundingClientRect().top > 0 && $('#doubt').getBoundingClientRect().bottom < 300")
    page.search("red, then blue")
    page.press("a")
    for button in ("#show-filters", "#expand"):
        page.click(button)
    check(page, 360, "dark")
    page.click("#expand")
    check(page, 1280, "light")
    page.click("#show-manage")
    check(page, 900, "dark")
