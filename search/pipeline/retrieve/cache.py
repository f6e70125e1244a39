"""What a retriever found for a query, kept for the next person who asks the same.

Only ids and scores are kept, under a digest, so no text lingers. Nothing is ever invalidated: whatever could change the
result is in the key. Feedback and profiles apply afterwards, and the cross-encoder has a memory of its own.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.cache import caches

from search.core.evidence import Evidence
from search.core.question import Filters
from search.pipeline.resources import Resources
from search.pipeline.retrieve.retrievers import Retriever


@dataclass(frozen=True)
class Cached:
    retriever: Retriever
    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Evidence]:
        resources, cache = self.resources, caches["queries"]
        asked = resources.cache_key, type(self.retriever).__name__, resources.calibration, query, filters, count, also
        key = hashlib.sha256(ascii(asked).encode()).hexdigest()
        if (known := cache.get(key)) is not None:
            return [Evidence(passage, **known[passage.id]) for passage in resources.corpus.passages(list(known))]
        found = self.retriever.retrieve(query, filters, count, also)
        if not resources.encoder().trouble:
            kept = ("score", "signals", "shares")
            cache.set(key, {item.passage.id: {name: getattr(item, name) for name in kept} for item in found})
        return found


def cached(retriever: Retriever, resources: Resources) -> Retriever:
    return Cached(retriever, resources) if resources.cache_key else retriever
