"""The route that gives the page what is said."""

from fastapi import APIRouter

from zsvmr.server.service import ItemOf, Json, ServiceOf

router = APIRouter(include_in_schema=False)


@router.get("/api/item/transcript")
def transcript(service: ServiceOf, item: ItemOf) -> Json:
    """Sentences in order of time, each a list of [text, start, end]. Nothing is transcribed for this."""
    sentences = []
    for video, offset, _ in item.links:
        found = service.watcher.snapshot.videos.get(video.fingerprint)
        sentences += [each.later(offset) for each in found.spoken.sentences] if found and found.spoken else []
    return Json([each.words for each in sorted(sentences, key=lambda each: each.start)])
