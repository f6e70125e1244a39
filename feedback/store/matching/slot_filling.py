"""Slot filling by beam search.

Two conditional logits choose. One scores each span for each slot, and the other each way to give every slot a span.
"""

from collections.abc import Sequence
from heapq import nlargest
from itertools import accumulate, combinations

import numpy as np

from feedback.store.matching.alignment import Alignment, Assignment, Features, Span
from feedback.store.matching.assignment_features import joint_features
from feedback.store.matching.span_features import context_features, edge_features, whole_features, word_features
from feedback.store.matching.token_features import are_joined
from feedback.store.matching.word_classes import COMPARATIVE
from search.pipeline.weights import WEIGHTS

SPAN_MODEL, ASSIGNMENT_MODEL = "template/span", "template/assignment"
_LONGEST_SPAN, _SPANS_PLACED, _SPANS_KEPT, _BEAM = 14, 40, 10, 24


def score(model: str, features: Features) -> float:
    weights = WEIGHTS[model]
    return sum(weights.get(name, 0) * value for name, value in features.items())


def candidate_spans(alignment: Alignment) -> list[Span]:
    """Those that could fill a slot: they start and end with a word that is more than grammar."""
    ends = [at for at, token in enumerate(alignment.tokens) if token.has_meaning or _may_join(alignment, at)]
    spans = ((first, last + 1) for first in ends for last in ends if 0 <= last - first < _LONGEST_SPAN)
    return [span for span in spans if any(token.has_meaning for token in alignment.tokens[slice(*span)])]


def likeliest_assignments(alignment: Alignment) -> list[tuple[Assignment, Features]]:
    """The likeliest first, by a beam search. There are none if the question has too few words."""
    if not (spans := candidate_spans(alignment)):
        return []
    own = _own_scores(alignment, spans)
    spans = nlargest(_SPANS_PLACED, spans, own.__getitem__)
    beam: list[tuple[float, Assignment]] = [(0.0, ())]
    for slot in range(len(alignment.places)):
        scores = {span: own[span] + score(SPAN_MODEL, context_features(alignment, span, slot)) for span in spans}
        total = float(np.logaddexp.reduce(list(scores.values())))
        extended = (
            (so_far + scores[span] - total, (*taken, span))
            for span in nlargest(_SPANS_KEPT, spans, scores.__getitem__)
            for so_far, taken in beam
            if all(span[1] <= first or end <= span[0] for first, end in taken)
        )
        beam = nlargest(_BEAM, extended)
    found = [(taken, joint_features(alignment, taken) | {"spans": so_far}) for so_far, taken in beam]
    found = [each for each in found if not _reverses_a_list(alignment, each[0])] or found
    return sorted(found, key=lambda each: -score(ASSIGNMENT_MODEL, each[1]))


def _own_scores(alignment: Alignment, spans: Sequence[Span]) -> dict[Span, float]:
    """The same for every slot. A word's part and an edge's are scored once, for all the spans that have them."""
    inside = [0.0, *accumulate(score(SPAN_MODEL, word_features(alignment, at)) for at in range(len(alignment.tokens)))]
    left = {at: score(SPAN_MODEL, edge_features(alignment, at, -1)) for at in {first for first, _ in spans}}
    right = {at: score(SPAN_MODEL, edge_features(alignment, at - 1, 1)) for at in {end for _, end in spans}}
    parts = {(first, end): inside[end] - inside[first] + left[first] + right[end] for first, end in spans}
    return {span: part + score(SPAN_MODEL, whole_features(alignment, span)) for span, part in parts.items()}


def _may_join(alignment: Alignment, at: int) -> bool:
    """Beside a lone character, one that is usually grammar may be half of a word, as in 年会."""
    lone = [len(token.text) == 1 and not token.text.isascii() for token in map(alignment.token, (at - 1, at, at + 1))]
    return lone[1] and any(lone[1 + step] and alignment.token(at + step).has_meaning for step in (-1, 1))


def _reverses_a_list(alignment: Alignment, assignment: Assignment) -> bool:
    """“Tea or coffee” has no roles to tell its members apart, so they fill the slots in their order."""
    pairs = (alignment.tokens[second[1] : first[0]] for first, second in combinations(assignment, 2) if second < first)
    return any(are_joined(between) and not any(word.text in COMPARATIVE for word in between) for between in pairs)
