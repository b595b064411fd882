"""The kinds of evidence that `adaptive` weighs."""

from zsvmr.methods.sources.base import Scene, Source
from zsvmr.methods.sources.picture import Appearance

__all__ = ["SOURCES", "Scene", "Source"]

SOURCES: tuple[Source, ...] = (Appearance(),)
