"""What is said: passages that mean what the event's words mean, and places where those very words are spoken."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from zsvmr.language.cues import Cue, read_cue
from zsvmr.language.query import Event
from zsvmr.methods.base import Candidate, Curve, Peaks, Question, chance
from zsvmr.methods.fusion import Heard, agree
from zsvmr.methods.sources.base import Scene
from zsvmr.moments import ALL_TIME, Scores, Span, Step
from zsvmr.speech.extent import around_quote, around_topic
from zsvmr.speech.index import MOST_SENTENCES, SpeechIndex
from zsvmr.speech.match import COMMON, Phrase, passage_scores, wording_ends, wording_start
from zsvmr.transcript import Word, join

MEANING_SLOPE, EVEN_MEANING = 14.0, 0.63
"""Log-odds for each unit of a passage's score, and the score that is as likely right as wrong in `USUAL_SECONDS`."""
USUAL_SECONDS, LEAST_SECONDS, SIZE = 1800.0, 30.0, 0.4
"""More footage holds more chance likenesses: the log-odds fall by `SIZE` for each factor of e."""
WORDING_SLOPE, EVEN_SHARE = 20.0, 0.6
"""The same for the share of the phrase that is said word for word."""
QUOTE_WORDS = 6
"""A phrase with no quotation marks is taken for a quotation if this many of its words are said in order."""
MENTION, MENTION_SLOPE, SUREST_MENTION = -2.0, 0.3, 2.0
"""Log-odds for a shorter one that is said in full: at least, for each unit of its words' rarity, and at most."""
LEANS = {"quote": 0.0, "saying": 0.5, "topic": 0.5, None: 0.0, "picture": -8.0}
"""Log-odds that the wording of the event adds."""
PARAPHRASE = -2.0
"""Log-odds for a passage that only means what was put in quotation marks."""
RESTATES, RESTATING_WORDS = 0.6, 12
"""A phrase of this many words, and this share of its passage's, says that passage again and is no topic around it."""
SIGHT, MOST_SIGHT = -0.25, -1.5
"""Log-odds of a passage for each unit by which a sentence with no cue describes a sight, and at most."""
SPOKEN = -3.0
"""What "says" or "explains" adds to the log-odds of a sight."""
LEAST_SIGHT = -2.5
"""The log of the most that a picture is doubted. A clear one thus stays ahead of speech that is plainly beside it."""
TALKATIVE = 0.25
"""The share of a video that must be speech for a subject to be left wholly to speech."""
ABOVE_PICTURES, BELOW_PICTURES = 100.0, -20.0
"""Uncalibrated pictures score on a scale of the model's own, which lies between these."""
NEAR_MISSES, REMOTE = 12, -6.0
"""A sentence that speaks of time gets at least so many proposals for each event, and all above these log-odds."""
LEAST = -12.0
ROUNDING = 1e-3


class Speech:
    proposes = True

    def curve(self, event: Event, scene: Scene) -> Curve | None:
        question, within = scene.question, scene.cells.timeline.extent
        if not (scene.footage and question.looks_in("speech", event) and (speech := scene.footage.speech())):
            return None
        readings, found = _readings(speech, question, event, within), list[Candidate]()
        rows, inside = speech.rows, readings[0].is_within
        talk = float((rows["end"] - rows["start"])[inside].sum()) / max(TALKATIVE * within.length, ROUNDING)
        visible = math.exp(min(talk, 1.0) * max(_sight(event, question), LEAST_SIGHT))
        for score, words in heapq.merge(*(each.proposals() for each in readings), key=lambda pair: -pair[0]):
            span = Span(max(words[0].start, within.start), min(words[-1].end, within.end))
            sureness = (
                float(_among_pictures(np.array(score), event, question)),
                chance(score) if question.calibration else None,
            )
            heard = Heard(span, *sureness, (Step(event.text, span.start, span.end),), "speech", join(words), visible)
            if span.length > 0 and not any(agree(heard, better) for better in found):
                found.append(heard)
            if len(found) >= question.top and (
                question.query.is_plain or (score < REMOTE and len(found) >= NEAR_MISSES)
            ):
                break
        times = (rows["start"] + rows["end"]) / 2
        order = np.flatnonzero(inside)[np.argsort(times[inside])]
        scores = np.max([each.by_sentence() for each in readings], axis=0).clip(LEAST)
        return Curve(event.text, times[order], scores[order], tuple(found), "speech") if found else None

    def ceilings(self, event: Event, question: Question, library: Peaks) -> Scores | None:
        if not question.looks_in("speech", event):
            return None
        speech, owners = library.speech
        ceilings = np.full(len(library), -np.inf)
        for reading in _readings(speech, question, event, ALL_TIME) if speech else ():
            np.maximum.at(ceilings, owners, reading.by_sentence() + ROUNDING)
        return _among_pictures(ceilings, event, question)


def _readings(speech: SpeechIndex, question: Question, event: Event, within: Span) -> list["_Evidence"]:
    """Words such as "talking about" may themselves be part of a quotation."""
    cue = read_cue(event.text)
    literal = [_Evidence(speech, question, Cue(None, event.text), within, only_quotes=True)]
    return [_Evidence(speech, question, cue, within), *literal * (cue.lean not in (None, "quote"))]


def _sight(event: Event, question: Question) -> float:
    """The log of the chance that the event is meant to be seen, if it could also be heard."""
    assert question.phrase
    cue = read_cue(event.text)
    return 0.0 if cue.lean == "picture" else min(question.phrase(event.text).visibility + SPOKEN * cue.is_spoken, 0.0)


def _among_pictures(log_odds: Scores, event: Event, question: Question) -> Scores:
    """Without a calibration, likely speech goes before every picture, and other speech after."""
    if question.calibration or question.in_ == "speech":
        return log_odds
    return log_odds + np.where(log_odds > _sight(event, question), ABOVE_PICTURES, BELOW_PICTURES)


@dataclass(frozen=True, eq=False)
class _Evidence:
    """Log-odds over one video or a library, for what is said `within` a stretch of time."""

    speech: SpeechIndex
    question: Question
    cue: Cue
    within: Span
    only_quotes: bool = False

    @cached_property
    def phrase(self) -> Phrase:
        assert self.question.phrase
        return self.question.phrase(self.cue.words)

    @cached_property
    def is_within(self) -> NDArray[np.bool_]:
        rows, within = self.speech.rows, self.within
        return np.asarray((rows["end"] > within.start) & (rows["start"] < within.end))

    @cached_property
    def prior(self) -> float:
        seconds = self.question.seconds or float(self.speech.rows["end"].max())
        lean = 0.0 if self.question.in_ == "speech" and self.cue.lean == "picture" else LEANS[self.cue.lean]
        return lean - SIZE * math.log(max(seconds, LEAST_SECONDS) / USUAL_SECONDS)

    @cached_property
    def passages(self) -> Scores:
        return passage_scores(self.speech, self.phrase)

    @cached_property
    def meaning(self) -> Scores:
        """For each passage that lies in the time range."""
        if self.only_quotes:
            return np.full((len(self.speech), MOST_SENTENCES), -np.inf)
        odds = MEANING_SLOPE * (self.passages - EVEN_MEANING) + self.prior + PARAPHRASE * (self.cue.lean == "quote")
        if self.cue.lean is None and self.question.in_ == "all":
            odds += np.clip(SIGHT * self.phrase.visibility, MOST_SIGHT, 0)
        for more in range(min(MOST_SENTENCES, len(odds))):
            odds[: len(odds) - more, more][~(self.is_within[more:] & self.is_within[: len(odds) - more])] = -np.inf
        return odds

    @cached_property
    def wording(self) -> tuple[NDArray[np.intp], Scores, NDArray[np.bool_]]:
        """Where wordings end, their log-odds, and whether each is a quotation and not just a mention of the topic."""
        places, shares = wording_ends(self.speech, self.phrase)
        odds = WORDING_SLOPE * (shares - EVEN_SHARE) + self.prior
        is_quote = (shares * len(self.phrase.terms) >= QUOTE_WORDS - ROUNDING) | (self.cue.lean == "quote")
        is_full = shares > 1 - ROUNDING
        is_quote |= is_full & (self.cue.lean == "saying")
        telling = np.maximum(self.phrase.rarities - COMMON, 0).sum()
        mention = min(MENTION + MENTION_SLOPE * telling, SUREST_MENTION) + self.prior + self.cue.is_spoken
        keep = (is_full | (is_quote & (shares >= EVEN_SHARE - 0.1))) & self.is_within[self.speech.owners[places]]
        keep &= is_quote | (not self.only_quotes)
        return places[keep], np.where(is_quote, odds, mention)[keep], is_quote[keep]

    def by_sentence(self) -> Scores:
        """The best of the passages and wordings that each sentence is part of."""
        best = np.full(len(self.speech), -np.inf)
        for more in range(min(MOST_SENTENCES, len(best))):
            best[more:] = np.maximum(best[more:], self.meaning[: len(best) - more, more:].max(axis=1))
        places, odds, _ = self.wording
        np.maximum.at(best, self.speech.owners[places], odds)
        return best

    def proposals(self) -> Iterator[tuple[float, list[Word]]]:
        """Best first. No sentence is in two, unless both are quotations."""
        speech, taken, quoted = self.speech, np.zeros(len(self.speech), bool), np.zeros(len(self.speech), bool)
        places, odds, is_quote = self.wording
        quotes = [(speech.owners[places[at]], at) for at in np.argsort(-odds, kind="stable") if is_quote[at]]
        spoken = ((-odds[at], 0, int(at)) for at in np.argsort(-odds, kind="stable"))
        flat = self.meaning.ravel()
        meant = ((-flat[at], 1, int(at)) for at in np.argsort(-flat, kind="stable"))
        for number, (cost, is_meant, at) in enumerate(heapq.merge(spoken, meant)):
            if -cost == -np.inf or (number and -cost < max(LEAST, self.question.least_score - 3)):
                return
            if is_meant:
                first, more = divmod(at, MOST_SENTENCES)
                core = range(first, first + more + 1)
            else:
                core = self._quoted(at)[0]
            if (taken if is_meant or not is_quote[at] else taken & ~quoted)[core.start : core.stop].any():
                continue
            if is_meant:  # A passage may owe its score to a quotation in it, which is then the answer.
                at = next((at for sentence, at in quotes if sentence in core), -1)
            if at >= 0 and is_quote[at]:
                run, first = self._quoted(at)
                quoted[run.start : run.stop], words = True, around_quote(speech, first, places[at])
            else:
                run = self._widened(core, taken)
                words = [word for sentence in speech.sentences[run.start : run.stop] for word in sentence.words]
            taken[run.start : run.stop] = True
            yield float(-cost), words

    def _quoted(self, at: int) -> tuple[range, int]:
        """The sentences of a wording, and the place of its first term."""
        last, owners = self.wording[0][at], self.speech.owners
        first = wording_start(self.speech, self.phrase, last)
        return range(owners[first], owners[last] + 1), first

    def _widened(self, core: range, taken: NDArray[np.bool_]) -> range:
        count, said = len(self.phrase.terms), self.speech.rows["terms"][core.start : core.stop].sum()
        if self.cue.lean in ("quote", "saying") or count >= max(RESTATING_WORDS, RESTATES * said):
            return core
        return around_topic(self.speech, self.passages, core, lambda at: self.is_within[at] and not taken[at])
