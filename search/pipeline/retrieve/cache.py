"""Query cache: a retriever's candidates, kept for the next person who asks the same.

Only ids and features are kept, under a digest, so no text lingers. Nothing is ever invalidated: whatever could change
the result is in the key. Feedback and profiles apply afterwards, and the cross-encoder has a cache of its own.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.cache import caches

from search.core.evidence import Candidate
from search.core.question import Filters
from search.pipeline.resources import Resources
from search.pipeline.retrieve.retrievers import Retriever


@dataclass(frozen=True)
class CachedRetriever:
    retriever: Retriever
    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Candidate]:
        resources, cache = self.resources, caches["queries"]
        asked = resources.cache_key, type(self.retriever), resources.calibration, query, filters, count, also
        key = hashlib.sha256(ascii(asked).encode()).hexdigest()
        if (known := cache.get(key)) is not None:
            return [Candidate(passage, *known[passage.id]) for passage in resources.corpus.passages(list(known))]
        candidates = self.retriever.retrieve(query, filters, count, also)
        if not resources.encoder().error:
            cache.set(key, {item.passage.id: (item.features, item.raw) for item in candidates})
        return candidates


def cached(retriever: Retriever, resources: Resources) -> Retriever:
    return CachedRetriever(retriever, resources) if resources.cache_key else retriever
