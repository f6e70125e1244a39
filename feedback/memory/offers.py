"""A corrected answer, offered again when its question comes back and its sources are as they were."""

from collections.abc import Sequence
from dataclasses import dataclass

from feedback.memory.corrections import reusable_corrections
from feedback.memory.similarity import SAME
from feedback.owners import owner_fields
from search.core import edits as v
from search.core.answer import Sentence
from search.core.record import AppliedEdit
from search.models import Run
from search.runs.actions import Asker


@dataclass(frozen=True)
class Change:
    before: str
    after: str  # blank if the sentence is taken out


@dataclass(frozen=True)
class Offer:
    """Neither who corrected it, nor what they asked, nor why is revealed."""

    own: bool
    changes: list[Change]
    edits: list[v.Edit]


def offer_for(asker: Asker, run: Run) -> Offer | None:
    record = run.record
    if not (record.plan and record.sentences):
        return None
    for correction in reusable_corrections(run, owner_fields(asker), record.plan.standalone, "answer", SAME):
        offer = _apply_to_sentences(correction.edits, record.sentences, correction.own)
        if correction.run.family != run.family and offer.edits:
            return offer
    return None


def _apply_to_sentences(made: Sequence[AppliedEdit], sentences: Sequence[Sentence], own: bool) -> Offer:
    """The same corrections, of this answer's sentences."""
    offer, free = Offer(own, [], []), [sentence for sentence in sentences if sentence.origin != "user"]
    for applied in {edit.sentence.text: edit for edit in made if edit.sentence}.values():
        text = applied.edit.text if isinstance(applied.edit, v.RewriteSentence) else ""
        if (target := _counterpart(applied, free)) and text != " ".join(target.text.split()):
            free.remove(target)
            offer.changes.append(Change(target.text, text))
            offer.edits.append(
                v.RewriteSentence(sentence=target.id, text=text) if text else v.FlagSentence(sentence=target.id)
            )
    return offer


def _counterpart(applied: AppliedEdit, sentences: Sequence[Sentence]) -> Sentence | None:
    """The same sentence or, since a model words it anew each time, one that rests on the same words."""
    assert applied.sentence
    quotes = [citation.quote for citation in applied.sentence.citations]
    same = (sentence for sentence in sentences if sentence.text == applied.sentence.text)
    akin = (
        sentence
        for sentence in sentences
        if any(c.quote in q or q in c.quote for c in sentence.citations for q in quotes)
    )
    return next(same, None) or next(akin, None)
