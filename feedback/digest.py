"""Bring a collection's memory and insights up to date with its log. Safe to run twice, at once, or after a kill."""

from dataclasses import asdict

from feedback import cases, upkeep
from feedback.memory import ballots, proof, trust, voting
from feedback.models import Memory
from feedback.releases import trial
from feedback.training import nudge
from search import background, races
from search.inference.embedding_server import Unavailable

_LOCK_SPACE = 0x5748_0002


def digest(collection_id: int) -> bool:
    """False if someone else is at it, or if it must wait for the embedding server."""
    with background.alone(_LOCK_SPACE, collection_id) as ours, races.suppressed():
        if ours and (memory := upkeep.due().filter(collection=collection_id).select_related("collection").first()):
            cases.review(collection_id)
            learned = {}
            trial.settle(collection_id)
            if memory.voted > memory.digested and (index := memory.collection.live_index()):
                try:
                    voting.follow(index)
                except Unavailable:
                    return False
                nudge.follow(index)
                box, ceilings = ballots.of(index)
                trusted = trust.earned(box, ceilings)
                learned = {"trust": trusted, "proof": asdict(proof.prove(box, trusted))}
            Memory.objects.filter(collection=collection_id).update(digested=memory.changes, **learned)
    return ours
