"""A contact sheet: frames in a grid, each with its time."""

import math
from collections.abc import Sequence
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from zsvmr.clock import format_time
from zsvmr.export.thumbnail import shrunk
from zsvmr.frames import Fit
from zsvmr.video import Reader

SIDE, LONE_SIDE = 1280, 768
"""The most pixels across a sheet, and across a frame."""
LABEL, MARGIN, QUALITY = 22, 4, 75


def contact_sheet(reader: Reader, times: Sequence[float]) -> bytes:
    """A JPEG, to be read row by row."""
    columns = math.ceil(math.sqrt(len(times)))
    width, height = shrunk(reader.info.width, reader.info.height, min(LONE_SIDE, SIDE // columns - MARGIN))
    across, down = max(width, 4 * LABEL) + MARGIN, height + LABEL + MARGIN
    sheet = Image.new("RGB", (columns * across, math.ceil(len(times) / columns) * down))
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(LABEL - MARGIN)
    for number, (time, frame) in enumerate(zip(times, reader.at(times, fit=Fit(width, height)), strict=True)):
        left, top = number % columns * across, number // columns * down
        pen.text((left + MARGIN, top), format_time(time) + " unreadable" * (frame is None), "white", font)
        if frame:
            sheet.paste(Image.fromarray(frame.pixels), (left, top + LABEL))
    sheet.save(jpeg := BytesIO(), "JPEG", quality=QUALITY)
    return jpeg.getvalue()
