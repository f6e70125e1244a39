"""The verified answer of a run: one that its own edits make, or else an earlier one that holds for its question."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from search.core import anchors
from search.core import edits as v
from search.core.answer import Sentence
from search.core.evidence import Citation
from search.core.fixes import VERIFIED_KINDS, AppliedFix
from search.core.passage import Passage
from search.core.question import Question
from search.core.record import AppliedEdit, Record
from search.pipeline.edits import apply_evidence
from search.pipeline.quotes import Quote, as_sentence, gap_between, quotes_in


def verified_answer(question: Question, record: Record) -> AppliedFix | None:
    """It gives way if one of its sources is dropped, or if a sentence is flagged after it."""
    own = making_edits(record.edits)
    since = edits_since(record.edits)
    if any(isinstance(applied.edit, v.FlagSentence | v.PlanEdit) and applied.actor == "person" for applied in since):
        return None
    fix = _own_fix(own, record) if own else _earlier_fix(question, record)
    kept = {item.passage.id for item in record.kept} - apply_evidence.dismissed(record.edits)
    return fix if fix and kept.issuperset(fix.passages) else None


def making_edits(edits: Sequence[AppliedEdit]) -> list[AppliedEdit]:
    """The latest written answer, or the latest list of `verify` edits."""
    made = [applied for applied in edits if isinstance(applied.edit, v.Verify | v.WriteAnswer)]
    if not made or isinstance(made[-1].edit, v.WriteAnswer):
        return made[-1:]
    return [applied for applied in made if applied.run == made[-1].run and isinstance(applied.edit, v.Verify)]


def edits_since(edits: Sequence[AppliedEdit]) -> Sequence[AppliedEdit]:
    """From the one that makes the answer, if one does. Earlier ones corrected another answer."""
    own = making_edits(edits)
    return edits[edits.index(own[-1]) :] if own else edits


def _own_fix(edits: Sequence[AppliedEdit], record: Record) -> AppliedFix:
    last = edits[-1]
    passages = tuple(_listed_id(passage, record) for applied in edits for passage in applied.passages)
    if isinstance(last.edit, v.WriteAnswer):
        return AppliedFix("written", edit=last.id, passages=passages, question=last.edit.question, text=last.edit.text)
    quotes = tuple(applied.edit.quote for applied in edits if isinstance(applied.edit, v.Verify))
    return AppliedFix("quote", edit=last.id, passages=passages, quotes=quotes)


def _listed_id(passage: Passage, record: Record) -> int:
    """Its document may have changed since the edit."""
    texts = {item.passage.id: item.passage.text for item in record.kept if item.passage.document == passage.document}
    return passage.id if passage.id in texts else anchors.find_passage(passage.text, texts) or passage.id


def _earlier_fix(question: Question, record: Record) -> AppliedFix | None:
    fix = next(
        (fix for fix in record.fixes if fix.kind in VERIFIED_KINDS and (fix.holds or _is_closest(fix, record))), None
    )
    is_outside_filter = fix and not fix.passages and question.filters
    return None if is_outside_filter or (record.plan and record.plan.more) else fix


def _is_closest(fix: AppliedFix, record: Record) -> bool:
    """Whether the documents have nothing better: their best is weak or, even without the fix's lift, is its source."""
    is_weak = record.strength != "strong"
    if not (fix.possible and fix.passages):
        return fix.possible and is_weak
    unaided = max(record.evidence or (), key=lambda item: item.score - item.contributions.get("fix", 0), default=None)
    is_first = any(item.passage.id in fix.passages for item in record.kept[:1])
    return is_first and (is_weak or bool(unaided and unaided.passage.id in fix.passages))


def sentences(fix: AppliedFix, record: Record) -> Iterator[Sentence]:
    listed = {item.passage.id: item.passage for item in record.kept}
    passages = [listed[pk] for pk in fix.passages]
    if fix.kind == "written":
        citations = tuple(Citation(passage.id, passage.text) for passage in passages)
        yield Sentence(fix.text, "user", citations, "", edit=fix.edit, whole_answer=True)
        return
    excerpt, last = 0, None
    for passage, words in zip(passages, fix.quotes, strict=True):
        for quote in _chosen(passage, words):
            if last and _in_one_section(last, quote):
                gap = gap_between(last, quote)
            else:
                excerpt, gap = excerpt + 1, "\n\n" if last else ""
            yield replace(as_sentence(quote, gap), excerpt=excerpt)
            last = quote


def _chosen(passage: Passage, words: str) -> list[Quote]:
    """A row keeps its labels, so it is never cut."""
    quotes = quotes_in(passage)
    if not (span := anchors.locate(words, passage.text)):
        return [quote for quote in quotes if quote.kind != "heading"] or quotes
    return [
        quote
        if quote.kind == "row"
        else replace(quote, start=max(quote.start, span.start), end=min(quote.end, span.stop))
        for quote in quotes
        if quote.start < span.stop and quote.end > span.start
    ]


def _in_one_section(quote: Quote, following: Quote) -> bool:
    one, other = quote.passage, following.passage
    return (one.document, one.heading) == (other.document, other.heading) and quote.place < following.place
