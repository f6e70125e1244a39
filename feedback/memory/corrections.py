"""Earlier corrections of plans and sentences that bear on a question."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from feedback.memory import neighbours
from feedback.models import Correction
from feedback.owners import owner_fields
from search.core.edits import Stage
from search.core.record import AppliedEdit
from search.models import Document, PassageAlias, Run
from search.runs import assembly

_CONSIDERED = 50


@dataclass(frozen=True)
class ReusableCorrection:
    """One person's standing corrections of one stage of one run."""

    own: bool
    run: Run  # the version that the latest of them made
    edits: list[AppliedEdit]  # oldest first


def reusable_corrections(
    run: Run, person: dict[str, object], question: str, stage: Stage, least: float
) -> Iterator[ReusableCorrection]:
    """The person's own, then owners' and contributors'; the most alike first.

    What someone typed with a document on show may be in its words, so it goes only to that document's readers.
    """
    collection = run.collection
    corrections = Correction.objects.filter(collection=collection, event__stage=stage)
    if not (corrections.exists() and (index := collection.live_index())):
        return
    others = corrections.filter(shared=True).exclude(**person)
    resources = assembly.resources(index, run.hidden)
    for own, heard in ((True, corrections.filter(**person)), (False, others)):
        topics = list(heard.values_list("topic", flat=True).distinct())
        alike = neighbours.similar(index, resources, question, partial(_one_group, topics)) if topics else {}
        near = heard.filter(topic__in=[pk for pk in alike if alike[pk].whole >= least]).select_related("event__run")
        latest = sorted(near.order_by("-pk")[:_CONSIDERED], key=lambda correction: -alike[correction.topic_id].whole)
        for _, group in groupby(latest, key=lambda correction: (owner_fields(correction), correction.event.family)):
            together = list(group)
            made, standing = together[0].event.run, {correction.event.edit for correction in together}
            edits = [applied for applied in made.record.edits if applied.id in standing]
            if edits and all(map(_sources_unchanged, edits)) and not _touches(made, run.hidden):
                yield ReusableCorrection(own, made, edits)


def _touches(run: Run, hidden: frozenset[int]) -> bool:
    listed = Run.objects.filter(family=run.family).values_list("documents", flat=True)
    return bool(hidden) and not all(map(hidden.isdisjoint, listed))


def _sources_unchanged(applied: AppliedEdit) -> bool:
    for source in applied.sources:
        alias = PassageAlias.objects.filter(document=source.document, former=source.text).first()
        if not Document.objects.filter(
            pk=source.document, text__contains=alias.current if alias else source.text
        ).exists():
            return False
    return True


def _one_group(topics: list[int], _nearest: list[int]) -> list[list[int]]:
    return [topics]
