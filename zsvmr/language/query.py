"""A sentence taken apart."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Event:
    """One thing that happens, worded so that it stands alone.

    An event that is not `asked` for is an anchor: it only helps to place the others. `ordinal` picks an
    occurrence, counting from 1, or from -1 for the last.
    """

    text: str
    asked: bool = True
    ordinal: int | None = None
    place: Literal["start", "end"] | None = None


@dataclass(frozen=True)
class Relation:
    """Event number `first` happens before, or during, event number `second`."""

    first: int
    kind: Literal["before", "during"]
    second: int


@dataclass(frozen=True)
class Query:
    text: str
    events: tuple[Event, ...]
    relations: tuple[Relation, ...] = ()

    @classmethod
    def whole(cls, text: str) -> "Query":
        """The sentence as one event."""
        return cls(text, (Event(text),))

    @property
    def is_plain(self) -> bool:
        """Whether it says nothing of time."""
        return len(self.events) == 1 and not self.events[0].ordinal and not self.events[0].place
