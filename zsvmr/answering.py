"""From a request and open footage to the result: rank, filter, count and place the moments."""

import sys
from dataclasses import replace
from functools import partial
from itertools import islice

from zsvmr.filters import Sieve, sifted
from zsvmr.methods.base import Answer, Curve
from zsvmr.moments import Footage
from zsvmr.notices import notify
from zsvmr.questions import Questions
from zsvmr.reach import movement, parted_at_gaps
from zsvmr.request import MAX_TOP, USUAL_TOP, Request, Result
from zsvmr.search import Ranking, answer, finish
from zsvmr.store.scope import Scope


def answer_scope(questions: Questions, scope: Scope, request: Request) -> Result:
    """Search recordings that are already narrowed to the request's clock range."""
    if not len(scope):
        return Result([], 0, is_every=request.all)
    request, curves = questions.as_worded(request), tuple[Curve, ...]()
    top = request.top or (sys.maxsize - MAX_TOP if request.all else USUAL_TOP)
    if request.motion:
        found = [pair for pair in movement(scope, request) if request.allows(pair[1].span)]
        found = found[: top + MAX_TOP * request.all]
        shown = found[:top]
    else:
        question = questions.of(request, top + MAX_TOP * (request.min_confidence is not None))
        question = replace(question, every=request.all, seconds=scope.seconds(request.within))
        question = questions.listening(question, request, lambda: any(each.spoken for each in scope.library.footage))
        if request.is_sifted:
            found, first = sifted(questions.method, question, request, scope.recordings, scope)
            shown, curves = found[:top], first.curves if first else ()
        else:
            ranking = Ranking(questions.method, question, scope.recordings, scope)
            found = parted_at_gaps(ranking.best(), scope.recordings)[: question.top]
            shown, curves = ranking.finished(found[:top]), ranking.answers[found[0][0]].curves if found else ()
    if more := max(0, len(found) - top):
        count = f"{more:,} or more" if more == MAX_TOP else str(more)
        sure = "" if request.motion else f" with a confidence of {request.min_confidence:g} or more"
        notify("results", f"--top leaves out {count}{sure}")
    ranked = [(index, each, rank) for rank, (index, each) in enumerate(shown, 1)]
    if request.all:
        ranked.sort(key=lambda entry: scope.order(entry[0], entry[1].span))
    moments = [scope.recordings[index].place(each.as_moment("", request.name, rank)) for index, each, rank in ranked]
    return Result(moments, len(scope.library), curves, is_every=request.all, more=more)


def answer_footage(questions: Questions, footage: Footage, request: Request) -> Answer:
    """The method's candidates for one video, with the trace of how it found them."""
    top = request.top or USUAL_TOP
    question = questions.of(request, MAX_TOP if request.is_sifted else top)
    question = questions.listening(question, request, lambda: bool(footage.speech()))
    found = answer(questions.method, question, footage, look=True)
    if request.is_sifted:
        passed = map(partial(Sieve(questions.method, question, request).passed, footage), found.candidates)
        return replace(found, candidates=tuple(islice(filter(None, passed), top)))
    return replace(found, candidates=tuple(finish(questions.method, question, footage, found.candidates)))
