"""The parts of an open_clip model, each loaded apart, on first use, from its prepared form."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from zsvmr.encoders import tokens
from zsvmr.encoders.devices import pick_device, pick_precision
from zsvmr.encoders.hub import OPEN_CLIP_FILES, ModelFiles, find_model
from zsvmr.encoders.prepared import load_prepared
from zsvmr.errors import ModelError, ZsvmrError
from zsvmr.frames import Fit
from zsvmr.moments import Progress

if TYPE_CHECKING:
    from zsvmr.encoders.program import Listing, Program
    from zsvmr.encoders.runners import Batched, OnePerCore

GPU_BATCH, TEXT_BATCH = 256, 16

Part = TypeVar("Part")


def _once(load: Callable[["Towers"], Part]) -> Callable[["Towers"], Part]:
    """Load a part one time, whichever threads ask, and name the model in any failure."""

    @wraps(load)
    def get(self: "Towers") -> Part:
        with self.locks[load]:
            if load not in self.loaded:
                try:
                    self.loaded[load] = load(self)
                except ZsvmrError:
                    raise
                except Exception as error:  # A model folder can be wrong in any way that its libraries can notice.
                    reason = " ".join(str(error).split())[:200]
                    raise ModelError(f"model {self.name} cannot be loaded: {type(error).__name__}: {reason}") from error
        return self.loaded[load]  # type: ignore[no-any-return]

    return get


class Towers:
    def __init__(self, name: str, device: str, precision: str, progress: Progress) -> None:
        self.name, self.device, self.precision, self.progress = name, device, precision, progress
        self.loaded: dict[object, Any] = {}
        self.locks: dict[object, threading.Lock] = defaultdict(threading.Lock)

    @_once
    def files(self) -> ModelFiles:
        return find_model(self.name, self.progress, OPEN_CLIP_FILES)

    @_once
    def settings(self) -> Any:
        path = self.files().folder / "open_clip_config.json"
        if not path.is_file():
            raise ModelError(f"model {self.name}: not an open_clip model, for it has no {path.name}")
        return json.loads(path.read_bytes())

    @_once
    def fit(self) -> Fit:
        size = self.settings()["model_cfg"]["vision_cfg"].get("image_size", 224)
        height, width = (size, size) if isinstance(size, int) else size
        return Fit(width, height, crop=self.settings().get("preprocess_cfg", {}).get("resize_mode") != "squash")

    @_once
    def context(self) -> int:
        """How many tokens the text tower reads."""
        return int(self.settings()["model_cfg"]["text_cfg"].get("context_length", 77))

    @_once
    def tokenizer(self) -> tokens.Tokenizer:
        folder = self.files().folder
        if not tokens.can_excerpt(folder, self.settings()["model_cfg"]["text_cfg"]):
            return tokens.stock_tokenizer(folder)
        return self.prepared("vocabulary", tokens.excerpt_tokenizer, lambda to: tokens.save_vocabulary(folder, to))

    @_once
    def text_program(self) -> "Program":
        """Text stays in fp32 everywhere: it is cheap, and a query then means the same on every device."""
        return self._program("text", "fp32")

    @_once
    def text(self) -> "Batched":
        from zsvmr.encoders.runners import Batched

        return Batched(self.text_program(), self.text_program().device, TEXT_BATCH)

    @_once
    def image(self) -> "tuple[Batched | OnePerCore, str]":
        """The image tower, and the precision that it turned out to have."""
        from zsvmr.encoders.runners import Batched, OnePerCore

        device = pick_device(self.device)
        precision = pick_precision(self.precision, device)
        program = self._program("image", precision)
        if precision == "int8" and not any(step["op"] == "int8.linear" for step in program.listing.steps):
            precision = "fp32"
        return OnePerCore(program) if device.type == "cpu" else Batched(program, device, GPU_BATCH), precision

    def _program(self, kind: str, precision: str) -> "Program":
        import torch

        from zsvmr.encoders.program import Listing, Program

        def record() -> "Listing":
            from zsvmr.encoders.capture import capture_image, capture_text, load_stock

            model = load_stock(self.files().folder)
            return (
                capture_text(model, self.context()) if kind == "text" else capture_image(model, self.fit(), precision)
            )

        device = pick_device(self.device)
        name = f"{kind}-{precision}-torch{'.'.join(torch.__version__.split('.')[:2])}"
        return Program(self.prepared(name, Listing.load, lambda to: record().save(to)), device)

    def prepared(self, name: str, load: Callable[[Path], Part], make: Callable[[Path], None]) -> Part:
        def make_visibly(draft: Path) -> None:
            task = f"Preparing the model, once: {name.split('-')[0]}"
            self.progress(task, 0, 0)
            make(draft)
            self.progress(task, 1, 1)

        return load_prepared(self.files().identity, name, load, make_visibly)
