"""“Something is missing”: search the whole collection, and say at which step the run lost each passage found."""

from dataclasses import dataclass, replace
from typing import Literal

from feedback.debug import matching
from search.connectors.web import results as web
from search.core.edits import Stage
from search.core.passage import Passage
from search.core.question import Filters
from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Document, Run
from search.pipeline.edits import apply_evidence
from search.pipeline.resources import Resources
from search.pipeline.retrieve.retrievers import HybridRetriever
from search.runs import assembly
from search.runs.federation.pipeline import members_of
from search.text.terms import query_terms

Step = Literal["cited", "not_quoted", "below_cut", "dismissed", "ranked_low", "filtered", "added_later", "not_found"]

_TOP_K = 6
_MIN_COSINE = 0.35  # a cosine, for a passage that has none of the words
_WHY: dict[Step, tuple[Stage | None, str]] = {
    "cited": (None, _("The answer cites it already.")),
    "not_quoted": ("answer", _("It was read for the answer, but nothing was taken from it.")),
    "below_cut": ("evidence", _("It was found at place %(place)s, below the cut-off line.")),
    "dismissed": ("evidence", _("It was excluded or graded as irrelevant.")),
    "ranked_low": ("evidence", _("It was found at place %(place)s, too low to be listed.")),
    "filtered": ("evidence", _("A filter left its document out.")),
    "added_later": (None, _("Its document was added or changed after this search.")),
    "not_found": ("plan", _("None of the searches found it. They may lack the words that it uses.")),
}


@dataclass(frozen=True)
class Trace:
    passage: Passage
    step: Step
    place: int | None = None  # counted from 1
    excerpt: str = ""  # the passage from the sentence that has most of the words
    collection: str = ""  # its slug

    @property
    def stage(self) -> Stage | None:
        return _WHY[self.step][0]

    @property
    def why(self) -> str:
        return Message(_WHY[self.step][1], {"place": self.place or 0}).translated()


def trace(run: Run, words: str) -> list[Trace]:
    found = (hit for each in _resources(run) for hit in HybridRetriever(each).retrieve(words, Filters(), _TOP_K))
    hits = sorted(found, key=lambda hit: -hit.score)[:_TOP_K] if words else []
    passages = [item.passage for item in hits if item.raw["keyword"] or item.raw.get("dense", 0) > _MIN_COSINE]
    documents = Document.objects.filter(pk__in={passage.document for passage in passages})
    changed = set(documents.filter(updated__gt=run.created).values_list("pk", flat=True))
    slugs = dict(documents.values_list("pk", "collection__slug"))
    wanted = set(query_terms(words))
    traces = (_trace_passage(run, passage, passage.document in changed) for passage in passages)
    return [
        replace(one, excerpt=one.passage.text[matching.best_start(one.passage, wanted) :], collection=slug)
        for one in traces
        if (slug := slugs.get(one.passage.document))
    ]


def _resources(run: Run) -> list[Resources]:
    if run.is_federated:
        members = members_of(run)
        return [members.pooled([each], each.resources, each.index.encoder) for each in members.all]
    index = run.collection.live_index()
    return [assembly.resources(index, run.hidden | web.hidden_in(run))] if index and index.passage_count else []


def _trace_passage(run: Run, passage: Passage, changed: bool) -> Trace:
    record = run.record
    if passage.id in apply_evidence.dismissed(record.edits):
        return Trace(passage, "dismissed")
    for place, item in enumerate(record.evidence or (), 1):
        if (item.passage.document, item.passage.text) == (passage.document, passage.text):
            step: Step = "cited" if item.passage in record.cited else "not_quoted" if item.kept else "below_cut"
            return Trace(passage, step, place)
    if not run.filters.allows(passage):
        return Trace(passage, "filtered")
    hits = (numbered for search in record.searches for numbered in enumerate(search.hits, 1))
    places = [place for place, hit in hits if hit.passage == passage.id]
    if places:
        return Trace(passage, "ranked_low", max(min(places), len(record.evidence or ()) + 1))
    return Trace(passage, "added_later" if changed else "not_found")
