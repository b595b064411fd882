"""Find when something happens in a video, from a sentence, with a frozen vision-language model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zsvmr.errors import ZsvmrError
    from zsvmr.locator import Locator, Picture, locate
    from zsvmr.moments import Moment, Span, Step, Timeline
    from zsvmr.request import Request, Result

__version__ = "0.2.0"
__all__ = ["Locator", "Moment", "Picture", "Request", "Result", "Span", "Step", "Timeline", "ZsvmrError", "locate"]


def __getattr__(name: str) -> Any:
    """Import the public names on first use, so that the command line starts quickly."""
    if name in __all__:
        for home in ("errors", "moments", "request", "locator"):
            if hasattr(module := import_module(f"zsvmr.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'zsvmr' has no attribute {name!r}")
