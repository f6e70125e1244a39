"""An answerer that gives a list where the question selects rows or headings, and leaves the rest to another."""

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
from search.pipeline.answer.extractive import NEEDS_MODEL
from search.pipeline.answer.lists.headings import list_headings
from search.pipeline.answer.lists.listing import Listing
from search.pipeline.answer.lists.rows import list_rows
from search.pipeline.answer.lists.wording import Wording

_MOST_WORDS = 60


@dataclass(frozen=True)
class ListAnswerer:
    answerer: Answerer
    corpus: Corpus
    glossary: Glossary = NO_GLOSSARY

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Output]:
        if not (listing := self._listing(question, plan, evidence)):
            yield from self.answerer.answer(question, plan, evidence)
            return
        before: list[Sentence] = []
        if listing.supplements or not listing.entries:
            for output in self.answerer.answer(question, plan, evidence):
                before += [output] if isinstance(output, Sentence) else []
                yield output
            listing = listing if before else replace(listing, confidence="low")
        elif question.style.language or question.style.instruction:
            yield NEEDS_MODEL
        yield listing
        yield from listing.sentences(after=before)
        yield from listing.notices

    def _listing(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Listing | None:
        if not evidence or plan.summary or (plan.edited and len(plan.subqueries) > 1):
            return None
        wording = Wording(self.glossary.for_evidence(_query(plan), evidence))
        if len(wording.words) > _MOST_WORDS:
            return None
        listing = list_rows(self.corpus, question, plan, wording, evidence)
        if not (listing or plan.more):  # headings are all given at once
            listing = list_headings(self.corpus, question, wording, evidence)
        vouched = {item.passage.id for item in evidence if item.vouched}
        if listing and listing.entries and not vouched <= listing.passages.keys():
            return replace(listing, supplements=True) if not listing.rows else None
        return listing


def _query(plan: Plan) -> str:
    """An earlier question's words would be read as conditions of this one."""
    if plan.edited:
        return plan.query(plan.subqueries[0])
    return own_words(plan.standalone)
