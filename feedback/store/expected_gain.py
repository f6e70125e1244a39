"""Expected gain of a multi-hop preview: the relevant passages that it brings into the best five, and those it drops.

A logistic model gives each one's chance of being relevant. `python -m benchmarks.offer_weights` fits it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from search.core.corpus import Corpus
from search.core.evidence import Evidence
from search.core.passage import Passage
from search.core.query_terms import QueryTerms
from search.core.record import Record
from search.pipeline import titles
from search.pipeline.weights import Instance
from search.text.values import fold_text

MODEL = "template/relevance"
BEST = 5  # passages
_LEADING = 2  # of those that stay


class Change(NamedTuple):
    passage: Passage
    is_gained: bool  # or else it is dropped
    relevance: Instance


def is_written_chain(record: Record) -> bool:
    """Whether a search that someone wrote needs the answer to another."""
    plan = record.plan
    return bool(plan and any(plan.needs(step) for step in plan.subqueries if not step.kind))


def gain_and_loss(before: Record, after: Record, corpus: Corpus) -> tuple[float, float]:
    """In relevant passages."""
    found = list(changes(before, after, corpus))
    gain, loss = (sum(each.relevance.probability for each in found if each.is_gained == way) for way in (True, False))
    return gain, loss


def changes(before: Record, after: Record, corpus: Corpus) -> Iterator[Change]:
    old, new = ({item.passage.id: item for item in (record.evidence or ())[:BEST]} for record in (before, after))
    staying = [item.passage for pk, item in old.items() if pk in new]
    for record, own, other in ((after, new, old), (before, old, new)):
        for item in (item for pk, item in own.items() if pk not in other):
            yield Change(item.passage, record is after, Instance(MODEL, _features(item, record, staying, corpus)))


def _features(item: Evidence, record: Record, staying: Sequence[Passage], corpus: Corpus) -> dict[str, float]:
    assert record.plan
    passage, question = item.passage, record.plan.standalone
    places = (at for search in record.searches for at, hit in enumerate(search.hits, 1) if hit.passage == passage.id)
    return {
        "bias": 1,
        "cited": passage in record.cited,
        "reciprocal_rank": max((1 / place for place in places), default=0),
        "link": item.features.get("link", 0),
        "title_named": titles.named(corpus, fold_text(question), passage),
        "left_open": 1 - QueryTerms(corpus, question).coverage(*(each.indexed for each in staying[:_LEADING])),
    }
