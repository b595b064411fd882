"""Put the panels together, and save them."""

import warnings
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure

from zsvmr.atomic import replacing
from zsvmr.errors import InputError
from zsvmr.explain.film import FrameSource, draw_strip
from zsvmr.explain.graph import draw_graph
from zsvmr.explain.page import CHOSEN, MUTED, STYLE, Page, span_text
from zsvmr.explain.parse import draw_parse
from zsvmr.explain.tracks import draw_tracks
from zsvmr.methods.base import Answer
from zsvmr.moments import Span

SUFFIXES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")
DOTS_AN_INCH = 125


def check_target(target: Path, video: Path) -> None:
    """Refuse a place where the picture cannot be saved, before any work is spent on it."""
    if target.exists() and video.exists() and target.samefile(video):
        raise InputError(f"{target}: this is the video itself; choose another name for the picture")
    if target.suffix.lower() not in SUFFIXES:
        raise InputError(f"{target}: the name of the picture must end in one of {', '.join(SUFFIXES)}")
    if target.is_dir():
        raise InputError(f"{target}: is a folder")
    if not target.parent.is_dir():
        raise InputError(f"{target}: there is no folder {target.parent}")


def draw(answer: Answer, extent: Span, frames: FrameSource, source: str) -> Figure:
    """The whole picture of an `answer` over `extent`. `source` is a line that names the video and the method."""
    with matplotlib.style.context(["default", STYLE]):
        page = Page()
        page.line(answer.query.text, 15, lines=3, weight="bold")
        if answer.candidates:
            best = answer.candidates[0]
            confidence = "" if best.confidence is None else f"   confidence {best.confidence:.2f}"
            page.line(f"{span_text(best.span)}   score {best.score:.3g}{confidence}", 12, color=CHOSEN)
            if best.said:
                page.line(f"“{best.said}”", 10, lines=4)
        else:
            page.line("No moment was found", 12)
        page.line(source, color=MUTED)
        draw_parse(page, answer.query)
        draw_tracks(page, answer, extent, frames)
        if answer.candidates:
            if answer.graph:
                draw_graph(page, answer.graph, best.span, extent)
            draw_strip(page, answer, extent, frames)
        return page.finish()


def save_picture(figure: Figure, target: Path) -> None:
    """Write the format that the suffix names. A letter that the font lacks is drawn as a box."""
    try:
        with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings(), replacing(target) as draft:
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            figure.savefig(draft, dpi=DOTS_AN_INCH)
    except OSError as error:
        raise InputError(f"{target}: {error.strerror or error}") from None
