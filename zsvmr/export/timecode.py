"""SMPTE timecode at any frame rate. OpenTimelineIO's own refuses rates such as 15 and 120, which cameras do use."""

import re
from dataclasses import dataclass
from fractions import Fraction

STANDARD_RATES = (*map(Fraction, (24, 25, 30, 50, 60)), *(Fraction(1000 * rate, 1001) for rate in (24, 30, 60)))
_LABEL = re.compile(r"(\d{1,2})([:;.])(\d\d)[:;.](\d\d)([:;.,])(\d{1,3})", re.ASCII)


def tidy_rate(rate: Fraction) -> Fraction:
    """The rate that an editor takes a file for, when its measured one is a little off."""
    nearest = min(STANDARD_RATES, key=lambda standard: abs(standard - rate))
    if abs(nearest - rate) < nearest / 100:
        return nearest
    return rate if rate.denominator in (2, 1001) or rate < 1 else Fraction(round(rate))


def standard_rate(rate: Fraction) -> Fraction:
    """A rate that every editor offers: a multiple or a whole part of `rate` if there is one, else the nearest."""
    even = [
        standard for standard in STANDARD_RATES if 1 in ((standard / rate).denominator, (standard / rate).numerator)
    ]
    return min(even or STANDARD_RATES, key=lambda standard: abs(standard - rate))


@dataclass(frozen=True)
class TimecodeRate:
    """A way to label frames. With `drop`, the first labels of each minute but every tenth are left out."""

    rate: Fraction
    drop: bool = False

    @classmethod
    def of(cls, rate: Fraction, label: str | None) -> tuple["TimecodeRate", int]:
        """The rate that a source's first label implies, and that frame's number. With no label, it is zero."""
        if not (match := _LABEL.fullmatch((label or "").strip())):
            return cls(rate), 0
        timecode = cls(rate, match[5] != ":" and (rate / Fraction(30000, 1001)).denominator == 1)
        return timecode, timecode.number(*map(int, match.group(1, 3, 4, 6)))

    @property
    def base(self) -> int:
        return max(1, round(self.rate))

    @property
    def mode(self) -> str:
        return "DF" if self.drop else "NDF"

    @property
    def _skipped(self) -> int:
        return self.base // 15 if self.drop else 0

    def number(self, hours: int, minutes: int, seconds: int, frames: int) -> int:
        minutes += 60 * hours
        return (60 * minutes + seconds) * self.base + frames - self._skipped * (minutes - minutes // 10)

    def fields(self, number: int) -> tuple[int, int, int, int]:
        """Hours, minutes, seconds and frames, starting again at midnight."""
        short_minute = 60 * self.base - self._skipped
        tens, rest = divmod(number, 10 * short_minute + self._skipped)
        number += self._skipped * (9 * tens + max(0, rest - self._skipped) // short_minute)
        seconds, frames = divmod(number, self.base)
        return seconds // 3600 % 24, seconds // 60 % 60, seconds % 60, frames

    def label(self, number: int) -> str:
        hours, minutes, seconds, frames = self.fields(number)
        return f"{hours:02}:{minutes:02}:{seconds:02}{';' if self.drop else ':'}{frames:02}"
