"""The refresh job: bring a collection's memory, fixes, inbox, glossary and releases up to date with its log."""

from dataclasses import asdict

from feedback import cases, memory_queue
from feedback.fixes import sources
from feedback.glossary import proposals
from feedback.inbox import filing
from feedback.memory import agreement, judgments, nudges, topics, validation, voting
from feedback.models import Fix, Memory
from feedback.releases import interleaving, watch
from search import jobs, races
from search.index import choice
from search.inference import store
from search.inference.encoder import Unavailable
from search.models import Collection


@jobs.job_kind(memory_queue.TASK, jobs.Lock.MEMORY, due=lambda: memory_queue.due().values_list("collection", flat=True))
def refresh(collection_id: int, yielding: bool = False) -> bool:
    """False if it must wait for the embedding server. With `yielding`, new cases wait for a lull in the searches."""
    with races.suppressed():
        if memory := memory_queue.due().filter(collection=collection_id).select_related("collection").first():
            if yielding and memory.voted <= memory.digested and cases.should_wait(collection_id):
                return True
            cases.review(collection_id)
            proposals.update(memory.collection)
            learned = {}
            interleaving.settle(collection_id)
            watch.check(memory.collection)
            if memory.voted > memory.digested and (index := memory.collection.live_index()):
                try:
                    topics.renew(index)
                except Unavailable:
                    return False
                voting.follow(index)
                sources.follow(index)
                nudges.follow(index)
                judgment_set, ceilings = judgments.load_judgments(index)
                trusted = agreement.earned_trust(judgment_set, ceilings)
                learned = {"trust": trusted, "proof": asdict(validation.fit_and_test(judgment_set, trusted))}
            try:
                filing.catch_up(memory.collection, yielding)
            except Unavailable:
                return False
            _await_entailment(memory.collection)
            Memory.objects.filter(collection=collection_id).update(digested=memory.changes, **learned)
    return True


def _await_entailment(collection: Collection) -> None:
    """Until that model is here, a fix holds for no other wording, so it is still pending."""
    if Fix.objects.filter(collection=collection).exists() and (index := collection.live_index()):
        store.fetch_entailment(choice.entailment_for(index.reranker))
