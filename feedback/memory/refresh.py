"""Bring a collection's memory and insights up to date with its log. Safe to run twice, at once, or after a kill."""

from dataclasses import asdict

from feedback import cases, memory_queue
from feedback.memory import judgments, trust, validation, voting
from feedback.models import Memory
from feedback.releases import interleaving
from feedback.training.trainers import nudge
from search import jobs, races
from search.inference.encoder import Unavailable

_LOCK_SPACE = 0x5748_0002


def refresh(collection_id: int) -> bool:
    """False if someone else is at it, or if it must wait for the embedding server."""
    with jobs.try_advisory_lock(_LOCK_SPACE, collection_id) as ours, races.suppressed():
        if ours and (
            memory := memory_queue.due().filter(collection=collection_id).select_related("collection").first()
        ):
            cases.review(collection_id)
            learned = {}
            interleaving.settle(collection_id)
            if memory.voted > memory.digested and (index := memory.collection.live_index()):
                try:
                    voting.follow(index)
                except Unavailable:
                    return False
                nudge.follow(index)
                box, ceilings = judgments.load_judgments(index)
                trusted = trust.earned(box, ceilings)
                learned = {"trust": trusted, "proof": asdict(validation.fit_and_test(box, trusted))}
            Memory.objects.filter(collection=collection_id).update(digested=memory.changes, **learned)
    return ours
