"""A question's nearest logged queries."""

from collections.abc import Callable, Iterable, Sequence, Set

import numpy as np

from feedback.memory import nearest
from feedback.memory.similarity import Similarity, digest_of, similarity, weighted_terms
from feedback.models import LoggedQuery
from search.models import Index
from search.pipeline.resources import Resources
from search.table_cache import TableCache

NEIGHBOURS = 48
_TRIED_FIRST = 2 * NEIGHBOURS

# Given the nearest topics, some groups of topics. Each is whole, or has at least `NEIGHBOURS` of those.
Groups = Callable[[list[int]], Iterable[Sequence[int]]]

_terms = TableCache[int, dict[str, float]](LoggedQuery, capacity=20_000)


def similar(
    index: Index, resources: Resources, question: str, groups: Groups, among: Set[int] | None = None
) -> dict[int, Similarity]:
    """The similarity of each group's nearest questions, by topic."""
    if (vector := resources.vector_if_up(question)) is None:  # the very same question still counts
        same = LoggedQuery.objects.filter(collection=index.collection_id, digest=digest_of(question))
        return {pk: Similarity(1.0, 1.0) for pk in same.values_list("pk", flat=True) if among is None or pk in among}
    ids, cosines = nearest.cosines(index.collection_id, index.encoder, vector)
    order = np.argsort(-cosines)
    if among is not None:
        order = order[np.isin(ids[order], list(among))]
    ids, cosines = ids[order], cosines[order]
    chosen: dict[int, float] = {}
    for group in groups(ids[:_TRIED_FIRST].tolist()) if len(ids) else ():
        places = np.flatnonzero(np.isin(ids, group))[:NEIGHBOURS]
        chosen |= zip(ids[places].tolist(), cosines[places].tolist(), strict=True)
    if not chosen:
        return {}
    terms, calibrated = weighted_terms(resources.corpus, question), resources.calibration.similarity
    others = _terms.get_many(chosen, _load_terms)
    similarities = {pk: similarity(calibrated(chosen[pk]), terms, others[pk]) for pk in others}
    return {pk: value for pk, value in similarities.items() if value.whole}


def _load_terms(topics: list[int]) -> dict[int, dict[str, float]]:
    return dict(LoggedQuery.objects.filter(pk__in=topics).values_list("pk", "terms"))
