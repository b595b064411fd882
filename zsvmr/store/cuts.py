"""Cuts found on request, kept so that no stretch is decoded for them twice."""

import json
from contextlib import suppress

from zsvmr.moments import ShotCut, Span
from zsvmr.store.catalogue import Catalogue, Unwritable
from zsvmr.store.files import Video


def stored_cuts(catalogue: Catalogue, video: Video, span: Span) -> list[ShotCut]:
    """See `Footage.cuts`."""
    from zsvmr.video.cuts import SETTINGS, find_cuts

    key = video.fingerprint, f"{SETTINGS} {span.start:.3f} {span.end:.3f}"
    for (saved,) in catalogue.read("SELECT cuts FROM cuts WHERE fingerprint = ? AND asked = ?", *key):
        with suppress(ValueError, TypeError):
            return [ShotCut(*each) for each in json.loads(saved)]
    video.check()
    cuts = find_cuts(video.path, span, video.track)
    video.check()
    with suppress(Unwritable), catalogue.writing() as database:
        database.execute("REPLACE INTO cuts VALUES (?, ?, ?)", (*key, json.dumps(cuts)))
    return cuts
