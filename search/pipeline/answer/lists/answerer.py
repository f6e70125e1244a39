"""An answerer that gives a list where the question selects rows or headings, and leaves the rest to another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from search.core.answer import Sentence
from search.core.conversation import own_words
from search.core.corpus import Corpus
from search.core.evidence import Evidence
from search.core.glossary import NO_GLOSSARY, Glossary
from search.core.plan import Plan
from search.core.protocols import Answerer, Output
from search.core.question import Question
from search.pipeline.answer.confidence import Assessed
from search.pipeline.answer.extractive import NEEDS_MODEL
from search.pipeline.answer.lists.headings import list_headings
from search.pipeline.answer.lists.listing import Listing
from search.pipeline.answer.lists.narrowing import narrowed_query
from search.pipeline.answer.lists.rows import list_rows, unapplied_comparison
from search.pipeline.answer.lists.wording import Wording

_MOST_WORDS = 60
_SERIES = re.compile(
    r", (?:[^\s,]+ ){0,3}[^\s,]+(?:,| and| or) |(?::|\b(?:are|includes?|including|both|either|as)) .{1,80} (?:and|or) "
    r"|[、和及与或；]|，[^，]{1,12}，"
)


@dataclass(frozen=True)
class ListAnswerer:
    answerer: Answerer
    corpus: Corpus
    glossary: Glossary = NO_GLOSSARY

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Output]:
        if not (listing := self.listing(question, plan, evidence)):
            yield from self._without_list(question, plan, evidence)
            return
        before: list[Sentence] = []
        if listing.supplements or not listing.entries:
            for output in self._without_list(question, plan, evidence):
                before += [output] if isinstance(output, Sentence) else []
                yield output
            listing = listing if before else replace(listing, confidence="low")
        elif question.style.language or question.style.instruction:
            yield NEEDS_MODEL
        yield listing
        yield from listing.sentences(after=before)
        yield from listing.notices

    def _without_list(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Output]:
        """To a question that asks for a list, an answer that names just one thing is only the closest match."""
        outputs = self.answerer.answer(question, plan, evidence)
        if plan.is_chain or any(item.vouched for item in evidence) or not Wording(_query(plan)).wants_members:
            yield from outputs
            return
        whole = list(outputs)
        is_list = _enumerates([output for output in whole if isinstance(output, Sentence)])
        yield from (Assessed("low") if isinstance(output, Assessed) and not is_list else output for output in whole)

    def listing(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Listing | None:
        if not evidence or plan.summary or (plan.edited and len(plan.subqueries) > 1):
            return None
        wording = Wording(self.glossary.for_evidence(_query(plan), evidence))
        if len(wording.words) > _MOST_WORDS:
            return None
        narrowed = narrowed_query(question, plan)
        listing = list_rows(self.corpus, question, plan, Wording(narrowed), evidence) if narrowed else None
        listing = listing or list_rows(self.corpus, question, plan, wording, evidence)
        listing = listing or unapplied_comparison(wording, evidence)
        if not (listing or plan.more):  # headings are all given at once
            listing = list_headings(self.corpus, question, wording, evidence)
        vouched = {item.passage.id for item in evidence if item.vouched}
        if listing and listing.entries and not vouched <= listing.passages.keys():
            return replace(listing, supplements=True) if not listing.rows else None
        return listing


def _enumerates(sentences: Sequence[Sentence]) -> bool:
    """Whether the lead or its excerpt has a list, a table, a series of things, or code as the answer itself."""
    opening = [sentence for sentence in sentences if sentence.excerpt <= 1]
    members = {sentence.text for sentence in opening if sentence.kind in ("item", "row")}
    keys = [sentence for sentence in opening if sentence.key] or opening
    return len(members) > 1 or any(key.kind in ("code", "row") or _SERIES.search(key.text) for key in keys)


def _query(plan: Plan) -> str:
    """An earlier question's words would be read as conditions of this one."""
    if plan.edited:
        return plan.query(plan.subqueries[0])
    return own_words(plan.standalone)
