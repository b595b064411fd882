"""Sentences to events and the relations between them. spaCy loads only when a sentence needs it."""

from collections.abc import Callable

from zsvmr.language.check import check_query
from zsvmr.language.model import fetch_parser
from zsvmr.language.query import Event, Query, Relation
from zsvmr.language.sentence import read_sentence
from zsvmr.language.verbs import split_by_verbs

PARSERS: dict[str, Callable[[str], Query]] = {
    "whole": Query.whole,
    "verbs": split_by_verbs,
    "events": read_sentence,
}

__all__ = ["PARSERS", "Event", "Query", "Relation", "check_query", "fetch_parser"]
