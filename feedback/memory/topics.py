"""Logged queries: each question that has had feedback is stored once, with its terms and its vector."""

from feedback import memory_queue
from feedback.memory.similarity import digest_of, key_of, weighted_terms
from feedback.models import LoggedQuery
from search.models import Index
from search.pipeline.resources import Resources
from search.runs import assembly


def topic_of(index: Index, question: str) -> LoggedQuery:
    key = {"collection_id": index.collection_id, "digest": digest_of(question)}
    known = LoggedQuery.objects.filter(**key).only("pk").first()
    if known:
        return known
    topic = LoggedQuery.objects.create(**key, text=question, **_fields(assembly.resources(index), index, question))
    if not topic.encoder:
        memory_queue.mark_stale(topic.collection_id)
    return topic


def renew(index: Index) -> None:
    """For a new encoder or tokenizer. Raises Unavailable while an embedding server is down."""
    resources, topics = assembly.resources(index), LoggedQuery.objects.filter(collection=index.collection_id)
    for topic in topics.exclude(encoder=index.encoder).only("text"):
        resources.vector(topic.text)
        topics.filter(pk=topic.pk).update(**_fields(resources, index, topic.text))
    for topic in topics.only("text", "terms").iterator():
        if " ".join(sorted(topic.terms)) != key_of(topic.text):
            topics.filter(pk=topic.pk).update(terms=weighted_terms(resources.corpus, topic.text))


def _fields(resources: Resources, index: Index, question: str) -> dict[str, object]:
    """With no vector to be had, it is left to `renew`."""
    terms, vector = weighted_terms(resources.corpus, question), resources.vector_if_up(question)
    if vector is None:
        return {"terms": terms, "encoder": "", "vector": [0.0]}
    return {"terms": terms, "encoder": index.encoder, "vector": vector}
