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
    without: tuple[str, ...] = ()
    """What must not be seen with it. `text` does not hold these words."""
    choices: tuple[str, ...] = ()
    """If `text` says "A or B", each of them worded so that it stands alone."""
    spoken: str | None = None
    """With `without`, what speech is searched for, if anything."""

    @property
    def readings(self) -> tuple[str, ...]:
        """All the texts that it is looked for under, if it has a choice or a negation."""
        return tuple(filter(None, (self.text, self.spoken, *self.choices))) if self.choices or self.without else ()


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
    unmet: tuple[str, ...] = ()
    """Parts of the sentence that ask for what cannot be checked, such as a camera move."""

    @classmethod
    def whole(cls, text: str) -> "Query":
        """The sentence as one event."""
        return cls(text, (Event(text),))

    @property
    def is_plain(self) -> bool:
        """Whether it says nothing of time."""
        return len(self.events) == 1 and not self.events[0].ordinal and not self.events[0].place
