"""The kinds of evidence that `adaptive` weighs."""

from zsvmr.methods.sources.base import Scene, Source
from zsvmr.methods.sources.change import ChangeOfState
from zsvmr.methods.sources.movement import Movement
from zsvmr.methods.sources.picture import Appearance
from zsvmr.methods.sources.speech import Speech

__all__ = ["SOURCES", "Scene", "Source"]

SOURCES: tuple[Source, ...] = (Appearance(), ChangeOfState(), Movement(), Speech())
