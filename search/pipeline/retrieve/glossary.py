"""Retrieval for a query with glossary terms: by their meanings, and by the terms where documents use them."""

from collections.abc import Sequence
from dataclasses import dataclass

from search.core.evidence import Candidate
from search.core.glossary import may_occur
from search.core.question import Filters
from search.pipeline.resources import Resources
from search.pipeline.retrieve.retrievers import Retriever


@dataclass(frozen=True)
class GlossaryRetriever:
    """A passage that has a term gets the better of its two scores. It wraps the cache, which so never goes stale."""

    retriever: Retriever
    resources: Resources

    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Candidate]:
        glossary, idf = self.resources.glossary, self.resources.corpus.idf
        by_meaning = self.retriever.retrieve(glossary.expand(query), filters, count, also)
        if not (written := [each for each in glossary.used_in(query) if may_occur(each.term, idf)]):
            return by_meaning
        by_term = self.retriever.retrieve(glossary.expand(query, keep=written.__contains__), filters, count, also)
        with_term = [one for one in by_term if any(each.spans(one.passage.indexed) for each in written)]
        best: dict[int, Candidate] = {}
        for candidate in sorted((*by_meaning, *with_term), key=lambda candidate: -candidate.score):
            best.setdefault(candidate.passage.id, candidate)
        return [candidate for at, (pk, candidate) in enumerate(best.items()) if at < count or pk in also]
