"""Large collections and long logs, written straight into the tables that ingestion and feedback fill."""

import datetime
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice

import numpy as np
from django.contrib.auth.models import User
from django.db import connection, transaction

from benchmarks.synthetic import RUN, Material
from feedback.memory.similarity import digest_of, weighted_terms
from feedback.memory.validation import MemoryWeights
from feedback.models import Correction, Event, LoggedQuery, Memory, Vote
from search.core.layout import Part, statements
from search.core.vectors import Floats
from search.index import lifecycle, tables, writing
from search.index.chunking import Chunk
from search.index.corpus import PostgresCorpus
from search.index.parts import parts_of
from search.models import Collection, Document, Index, Membership, Run

# A document's date stands for a filter. Those of one topic have `TOPIC_DAY`, and the others any of the `DAYS` before.
FIRST_DAY, DAYS, TOPIC_SHARE = datetime.date(2020, 1, 1), 900, 0.1
TOPIC_DAY = FIRST_DAY + datetime.timedelta(DAYS)
_DOCUMENTS_AT_ONCE, _LABELS_EACH, _VOTERS = 1_000, 10, 20
_POSTINGS_INDEXES = "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = '{postings}'"


def fill(collection: Collection, like: Index, material: Material, passages: int) -> Index:
    """The topic is one end of the real vectors' first principal component."""
    shared = {name: getattr(like, name) for name in ("encoder", "reranker", "format", "dimensions")}
    index = Index.objects.create(collection=collection, state=Index.State.LIVE, **shared)
    for part in parts_of(index):
        part.create(index)
    topic = np.linalg.eigh(np.cov(material.vectors.T)).eigenvectors[:, -1].astype(np.float32)
    supply, documents = material.endless(), passages // RUN
    with _postings_unindexed(index):
        for start in range(0, documents, _DOCUMENTS_AT_ONCE):
            numbers = range(start, min(start + _DOCUMENTS_AT_ONCE, documents))
            plans = [_document(collection, number, list(islice(supply, RUN))) for number in numbers]
            plans_by_topic = sorted(plans, key=lambda pair: float(sum(pair[1].vectors) @ topic))
            for document, _ in plans_by_topic[: int(TOPIC_SHARE * len(plans))]:
                document.date = TOPIC_DAY
            with transaction.atomic():
                Document.objects.bulk_create(document for document, _ in plans)
                writing.write(index, plans)
    lifecycle.tune(index)
    _analyse()
    index.refresh_from_db()
    return index


def teach(index: Index, questions: Material, events: int) -> list[User]:
    """Simulated members grade ten passages for each of many questions, and mend one plan in twenty.

    The memory is set to be shared, since that is the costly case.
    """
    collection, chance, corpus = index.collection, random.Random(0), PostgresCorpus(index)
    assert collection
    voters = [User.objects.get_or_create(username=f"simulated-scale-{number}")[0] for number in range(_VOTERS)]
    Membership.objects.bulk_create(Membership(collection=collection, user=user) for user in voters)
    passages = list(index.passages.values_list("pk", "document", "text"))
    for number, (text, vector) in enumerate(islice(questions.endless(), events // _LABELS_EACH)):
        whose = {"collection": collection, "user": chance.choice(voters)}
        described = {"terms": weighted_terms(corpus, text), "encoder": index.encoder, "vector": vector}
        with transaction.atomic():
            topic = LoggedQuery.objects.create(
                collection=collection, digest=digest_of(f"{number}"), text=text, **described
            )
            (run,) = Run.objects.bulk_create([Run(**whose, question=text, depth="auto", limit=10, status="done")])
            seen = whose | {"run": run, "seen": run.pk, "family": run.family, "question": text, "query": text}
            graded = [(*passage, chance.choice((0, 0, 2))) for passage in chance.sample(passages, _LABELS_EACH)]
            logged = Event.objects.bulk_create(
                Event(**seen, stage="evidence", kind="label", data={"grade": grade}, document=document, quote=quote)
                for _, document, quote, grade in graded
            )
            Vote.objects.bulk_create(
                Vote(**whose, event=event, topic=topic, document_id=document, passage=pk, value=grade - 1, score=1)
                for event, (pk, document, _, grade) in zip(logged, graded, strict=True)
            )
            if not number % 20:
                event = Event.objects.create(**seen, stage="plan", kind="add_subquery", data={"text": text})
                Correction.objects.create(**whose, event=event, topic=topic)
    trust = {user.pk: 0.6 for user in voters}
    Memory.objects.create(collection=collection, trust=trust, proof=asdict(MemoryWeights(support=1, objection=0.5)))
    _analyse()
    return voters


def _document(
    collection: Collection, number: int, own: Sequence[tuple[str, Floats]]
) -> tuple[Document, writing.Prepared]:
    plan, text = writing.Prepared(vectors=[vector for _, vector in own]), ""
    for passage, _ in own:
        parts = statements(passage, [Part("text", 0, len(passage))])
        plan.fresh.append(Chunk(len(text), passage, "", "", tuple(parts)))
        text += passage + "\n\n"
    date, layout = FIRST_DAY + datetime.timedelta(number % DAYS), [Part("text", 0, len(text))]
    content = {"text": text, "characters": len(text), "layout": layout}
    return Document(collection=collection, source=f"bulk-{number}", date=date, **content), plan


@contextmanager
def _postings_unindexed(index: Index) -> Iterator[None]:
    """B-trees are much quicker to build at the end."""
    definitions = dict(tables.execute(index, _POSTINGS_INDEXES))
    tables.execute(index, f"DROP INDEX {', '.join(definitions)}")
    yield
    tables.execute(index, "; ".join(definitions.values()))


def _analyse() -> None:
    with connection.cursor() as cursor:
        cursor.execute("VACUUM (ANALYZE)")
