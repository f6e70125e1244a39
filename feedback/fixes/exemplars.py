"""All of a collection's exemplars at once, for training and fitting. Serving looks up those of one question."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from feedback.fixes import sources
from feedback.fixes.carrying import Exemplar
from feedback.fixes.matching import NEIGHBOURS, UNRELATED
from feedback.fixes.need import Need
from feedback.memory import trust
from feedback.models import Fix, Wording
from search.core.conversation import MARK
from search.core.fixes import CHOOSING_KINDS
from search.inference import cache
from search.models import Index
from search.pipeline.resources import Resources

_MOST = 5_000  # wordings, the latest


class SharedExemplar(NamedTuple):
    exemplar: Exemplar
    fix: Fix
    wording: int  # its id


def load_shared(index: Index, resources: Resources) -> Iterator[SharedExemplar]:
    """Each wording of the pins, verified answers and thumbs-up that count for everyone, with each of their passages."""
    assert index.collection
    kinds = (*CHOOSING_KINDS, Fix.Kind.CONFIRMATION)
    in_force = Fix.objects.in_force().filter(collection=index.collection, shared=True, kind__in=kinds)
    rows = Wording.objects.filter(fix__in=in_force, shared=True).exclude(topic__text__contains=MARK).order_by("-pk")
    # Each has a limit of its own, so that no flood of thumbs-up pushes a decision out.
    decided, confirmed = rows.filter(fix__kind__in=CHOOSING_KINDS), rows.exclude(fix__kind__in=CHOOSING_KINDS)
    newest_first = [
        row for some in (decided, confirmed) for row in some.select_related("topic").defer("topic__vector")[:_MOST]
    ]
    latest = {(row.fix_id, row.key): row for row in reversed(newest_first)}  # on one wording, the later verdict counts
    fitting = [row for row in latest.values() if row.fits]
    fixes = in_force.prefetch_related("sources").in_bulk({row.fix_id for row in fitting})
    trusted = trust.current(index.collection, {fix.user_id for fix in fixes.values() if fix.user_id})
    cache.prefetch(resources.encoder(), [row.topic.text for row in fitting])
    for row in (row for row in fitting if row.fix_id in fixes):
        fix, text = fixes[row.fix_id], row.topic.text
        corrected = fix.kind in CHOOSING_KINDS
        if weight := 1.0 if corrected else trusted.get(fix.user_id or 0, 0.0):
            for cited in sources.locate(index, resources.corpus, fix) or ():
                yield SharedExemplar(
                    Exemplar(text, resources.vector(text), cited.passage, corrected, weight), fix, row.pk
                )


def bearing_on(resources: Resources, question: str, exemplars: Sequence[Exemplar]) -> list[Exemplar]:
    """The nearest, without those that the question's words rule out."""
    if not (exemplars and resources.encoder().reads(question)):
        return []
    need, cosines = Need(resources, question), np.array([one.vector for one in exemplars]) @ resources.vector(question)
    similarities = resources.calibration.similarity(cosines)
    near = (exemplars[at] for at in np.argsort(-similarities)[:NEIGHBOURS] if similarities[at] > UNRELATED)
    return [
        one
        for one in near
        if not (need.contrasts_with(one.question) or need.is_met_elsewhere(one.question, one.passage.indexed))
    ]
