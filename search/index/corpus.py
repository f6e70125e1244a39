"""An index as the pipeline's `Corpus`."""

from collections.abc import Mapping, Sequence

from django.db.models import Q
from django.db.models.functions import MD5

from search.index import dense, keyword, tables
from search.inference.runtime import Floats
from search.ingest.layout import Part
from search.models import Index
from search.pipeline import anchors
from search.pipeline.corpus import Titled
from search.pipeline.types import Filters, Passage

_TITLES_COMPARED = 500
_OWN = ("id", "document", "heading", "text", "start", "context", "parts")
_BORROWED = ("document__source", "document__title", "document__date", "document__url")


class PostgresCorpus:
    """Made anew for each run, so that what it remembers is never stale."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._holding: dict[str, int] = {}
        self._passages: dict[int, Passage] = {}

    def idf(self, terms: Sequence[str]) -> dict[str, float]:
        if unknown := [term for term in terms if term not in self._holding]:
            self._holding |= dict.fromkeys(unknown, 0) | keyword.frequencies(self._index, unknown)
        return {term: keyword.idf(self._index.passage_count, count) for term in terms if (count := self._holding[term])}

    @property
    def unseen_idf(self) -> float:
        return keyword.idf(self._index.passage_count, 0)

    def keyword(
        self, weights: Mapping[str, float], filters: Filters, count: int, also: Sequence[int] = ()
    ) -> dict[int, float]:
        return keyword.search(self._index, weights, filters, count, also)

    def nearest(self, vector: Floats, filters: Filters, count: int) -> dict[int, float]:
        return dense.search(self._index, vector, filters, count)

    def similarities(self, vector: Floats, passages: Sequence[int]) -> dict[int, float]:
        return dense.similarities(self._index, vector, passages)

    def vectors(self, passages: Sequence[int]) -> dict[int, Floats]:
        return dense.vectors(self._index, passages)

    def passages(self, ids: Sequence[int]) -> list[Passage]:
        found = self._passages
        for row in self._index.passages.filter(pk__in=set(ids) - found.keys()).values(*_OWN, *_BORROWED):
            fields = {name.removeprefix("document__"): value for name, value in row.items()}
            parts = tuple(Part(*part) for part in fields.pop("parts"))
            found[fields["id"]] = Passage(**fields, parts=parts, page=parts[0].page)
        return [found[pk] for pk in ids if pk in found]

    def successor(self, document: int, text: str) -> int | None:
        rows = self._index.passages.filter(document=document).order_by("start").values_list("pk", "text")
        return anchors.holder(text, dict(rows))

    def passages_of(self, document: int, most: int) -> list[int]:
        ids = list(self._index.passages.filter(document=document).order_by("start").values_list("pk", flat=True))
        return ids[:: -(-len(ids) // most) or 1]

    def sample(self, count: int) -> list[int]:
        return list(self._index.passages.order_by(MD5("text"), "pk").values_list("pk", flat=True)[:count])

    def titled(self, words: Sequence[str], filters: Filters) -> list[Titled]:
        holds = Q()
        for word in words:
            holds |= Q(title__icontains=word) | Q(source__icontains=word)
        documents = tables.allowed_documents(self._index, filters).filter(holds).order_by("-updated", "-pk")
        return [Titled(*row) for row in documents.values_list("pk", "title", "source")[:_TITLES_COMPARED]]
