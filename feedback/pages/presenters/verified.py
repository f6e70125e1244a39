"""Shared fixes for their owners' pages: rows, sources to choose from, and whom an answer reaches."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from feedback.debug.changes import diff
from feedback.fixes import listing
from feedback.fixes.sources import Cited
from feedback.fixes.wordings import OWN, learned
from feedback.models import Fix, FixSource, Wording
from search import limits
from search.core.passage import Passage
from search.core.question import Filters
from search.models import Collection, Document, Restriction
from search.models.restrictions import Cover, hidden_from
from search.pages.presenters.prose import without_markup
from search.pages.requests import number
from search.pipeline.resources import Resources
from search.pipeline.retrieve.retrievers import HybridRetriever
from search.runs import assembly
from search.text.language import UNSPACED

FOUND = 6
_WORD = re.compile(rf"\s*(?:[{UNSPACED}]|[^\s{UNSPACED}]+)")


@dataclass(frozen=True)
class Reach:
    """A reader must pass each of these."""

    cited: Sequence[Restriction]
    inherited: Sequence[Restriction]


def rows(collection: Collection, fixes: Iterable[Fix]) -> list[dict[str, Any]]:
    documents = {fix: {*fix.inherits, *(source.document_id for source in fix.sources.all())} for fix in fixes}
    named = collection.documents.filter(pk__in=set().union(*documents.values()))
    restricted = set(
        named.filter(Cover.from_restrictions(collection.restrictions.all()).rows).values_list("pk", flat=True)
    )
    return [
        {
            "fix": fix,
            "gist": without_markup(fix.text),
            "wordings": len(listing.questions_of(fix)),
            "sources": [listing.named_source(source) for source in fix.sources.all()],
            "restricted": not restricted.isdisjoint(ids),
        }
        for fix, ids in documents.items()
    ]


def learned_wordings(fix: Fix) -> list[Wording]:
    """The latest verdict on each, those against first. To approve one of its own wordings adds nothing."""
    own = set(fix.wordings.filter(OWN).values_list("key", flat=True))
    verdicts = learned(fix).select_related("topic", "user").defer("topic__vector")
    latest = verdicts.order_by("key", "-pk").distinct("key")
    return sorted((one for one in latest if not (one.fits and one.key in own)), key=lambda one: (one.fits, -one.pk))


def source_row(was: FixSource, now: Cited | None) -> dict[str, Any]:
    """A changed one has its two texts in stretches, each with whether it differs."""
    row = {"was": listing.named_source(was), "now": now, "deleted": not was.document_id}
    if not now or now.passage.text == was.text:
        return row
    words = diff(_WORD.findall(was.text), _WORD.findall(now.passage.text))
    runs = [(fate, "".join(word for _fate, word in run)) for fate, run in groupby(words, lambda pair: pair[0])]
    before, after = ([(text, fate != "same") for fate, text in runs if fate != other] for other in ("added", "removed"))
    return row | {"changed": True, "before": before, "after": after}


def reach(collection: Collection, fix: Fix, stored: Sequence[tuple[FixSource, Cited | None]]) -> Reach:
    """As it would be once saved, when a text inherits the sources that it has lost."""
    cited = _covering(collection, [now.passage.document for _was, now in stored if now])
    lost = [was.document_id or 0 for was, now in stored if fix.text and not now]
    return Reach(cited, [rule for rule in _covering(collection, [*fix.inherits, *lost]) if rule not in cited])


def passages(collection: Collection, ids: Iterable[str]) -> list[Passage]:
    resources, wanted = _resources(collection), list(dict.fromkeys(filter(None, map(number, ids))))
    return resources.corpus.passages(wanted[: limits.PASSAGES_LISTED]) if resources else []


def search(collection: Collection, words: str) -> list[Passage]:
    if not (words and (resources := _resources(collection))):
        return []
    return [
        hit.passage for hit in HybridRetriever(resources).retrieve(words[: limits.QUESTION_CHARS], Filters(), FOUND)
    ]


def _resources(collection: Collection) -> Resources | None:
    """Without web results, which other people's private searches may have found."""
    if not ((index := collection.live_index()) and index.passage_count):
        return None
    from_web = collection.documents.exclude(web_result=None).values_list("pk", flat=True)
    return assembly.resources(index, hidden_from(collection.owner_id, collection.pk).union(from_web))


def _covering(collection: Collection, documents: Sequence[int]) -> list[Restriction]:
    pairs = Document.objects.filter(pk__in=documents).values_list("source", "origin")
    names, rules = {name for pair in pairs for name in pair if name}, collection.restrictions.all()
    return [rule for rule in rules.prefetch_related("users", "groups") if any(name in rule.cover for name in names)]
