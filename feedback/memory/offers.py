"""A corrected answer, offered again when its question comes back and its sources are as they were."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from django.db.models import Q

from feedback.memory import recall, trust
from feedback.memory.likeness import SAME
from feedback.models import Memory, Remedy
from feedback.people import whose
from search import assembly
from search.edits import vocabulary as v
from search.edits.mending import mended
from search.models import Document, Run
from search.pipeline.types import Applied, Record, Sentence
from search.runs.actions import Asker

_TRUSTED = 0.5  # above a stranger's trust, and within a reader's
_CONSIDERED = 50


@dataclass(frozen=True)
class Offer:
    """Neither who corrected it nor what they asked is revealed."""

    own: bool
    text: str  # the answer as it would be
    edits: list[v.Edit]


def offer_for(asker: Asker, run: Run) -> Offer | None:
    record, person = run.record, whose(asker)
    remedies = Remedy.objects.filter(collection=run.collection_id).exclude(event__family=run.family)
    if not (record.plan and record.sentences and remedies.exists() and (index := run.collection.live_index())):
        return None
    alike = recall.similar(index, assembly.resources(index), record.plan.standalone)
    remedies = remedies.filter(Q(**person) | Q(user__isnull=False), topic__in=[pk for pk in alike if alike[pk] >= SAME])
    latest = list(remedies.select_related("event__run").order_by("-pk")[:_CONSIDERED])
    trusted = _trusted(run, {remedy.user_id for remedy in latest if remedy.user_id})
    latest.sort(key=lambda remedy: whose(remedy) != person)
    for (author, _), together in groupby(latest, key=lambda remedy: (whose(remedy), remedy.event.family)):
        if author == person or author["user_id"] in trusted:
            made = [each for r in together for each in r.event.run.record.edits if each.id == r.event.edit][::-1]
            if all(map(_sources_unchanged, made)) and (offer := _fitted(made, record, author == person)):
                return offer
    return None


def _trusted(run: Run, users: set[int]) -> set[int]:
    earned = Memory.objects.filter(collection=run.collection_id).values_list("trust", flat=True).first() or {}
    return {
        user
        for user, most in trust.by_role(run.collection, users).items()
        if min(most, earned.get(str(user), 1)) >= _TRUSTED
    }


def _sources_unchanged(applied: Applied) -> bool:
    return all(Document.objects.filter(pk=each.document, text__contains=each.text).exists() for each in applied.sources)


def _fitted(made: Sequence[Applied], record: Record, own: bool) -> Offer | None:
    """The same corrections, of this answer's sentences."""
    fitted: dict[str, Applied] = {}
    for applied in {each.sentence.text: each for each in made if each.sentence}.values():
        free = [each for each in record.sentences if each.origin != "user" and each.id not in fitted]
        if target := _counterpart(applied, free):
            fitted[target.id] = replace(
                applied, edit=applied.edit.model_copy(update={"sentence": target.id}), sentence=target
            )
    if not fitted:
        return None
    preview = replace(record, sentences=mended(record.sentences, list(fitted.values())))
    return (
        Offer(own, preview.answer, [each.edit for each in fitted.values()]) if preview.answer != record.answer else None
    )


def _counterpart(applied: Applied, sentences: Sequence[Sentence]) -> Sentence | None:
    """The same sentence or, since a model words it anew each time, one that rests on the same words."""
    assert applied.sentence
    quotes = [citation.quote for citation in applied.sentence.citations]
    same = (each for each in sentences if each.text == applied.sentence.text)
    akin = (each for each in sentences if any(c.quote in q or q in c.quote for c in each.citations for q in quotes))
    return next(same, None) or next(akin, None)
