"""Disputes between sentences that are worded differently, as an entailment model sees them.

One sentence must contradict the other, and no longer do so once they have the same value. Without that second test, two
sentences about different things would count as a dispute.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

from search.inference import cache
from search.inference.runtime import EntailmentModel
from search.pipeline.answer.contradiction import Statement, is_same_value, is_subject, mentions
from search.text.chinese_words import PROPER_NOUNS, tagged_words
from search.text.terms import content_terms
from search.text.values import Kind, Value

Claim = tuple[Statement, Value]

_MOST_PAIRS = 4  # that are read for one question
_LEAST_FIT = 0.5
_CONTRADICTED, _RECONCILED = 0.8, 0.3


def disputes(
    model: EntailmentModel, pairs: Sequence[tuple[Statement, Statement]], kind: Kind, query: str
) -> list[tuple[Claim, Claim]]:
    """The first, if any, among the pairs that fit the question best."""
    fitting = (pair for pair in pairs if min(pair[0].fit, pair[1].fit) >= _LEAST_FIT)
    best_first = sorted(fitting, key=lambda pair: -pair[0].fit - pair[1].fit)
    candidates = (claims for one, other in best_first if (claims := _rival_answers(one, other, kind, query)))
    return next(([claims] for claims in islice(candidates, _MOST_PAIRS) if _is_dispute(model, *claims)), [])


def _is_dispute(model: EntailmentModel, one: Claim, other: Claim) -> bool:
    """The shorter sentence is the hypothesis, since it has less that the other leaves unsaid."""
    (short, own), (long, rival) = sorted((one, other), key=lambda claim: len(claim[0].quote.text))
    text = short.quote.text
    reconciled = text[: own.start] + rival.text + text[own.end :]
    before, after = cache.inferences(model, [(long.quote.text, text), (long.quote.text, reconciled)])
    return math.exp(before.contradiction) >= _CONTRADICTED and math.exp(after.contradiction) <= _RECONCILED


def _rival_answers(one: Statement, other: Statement, kind: Kind, query: str) -> tuple[Claim, Claim] | None:
    ours, theirs = next(_answers(one, other, kind, query), None), next(_answers(other, one, kind, query), None)
    return ((one, ours), (other, theirs)) if ours and theirs else None


def _answers(statement: Statement, other: Statement, kind: Kind, query: str) -> Iterator[Value]:
    """Its values of the kind that was asked for, which neither the question nor the other's passage gives."""
    asked, text = set(content_terms(query)), statement.quote.text
    tagged = (word for word, tag in tagged_words(text) if word[1:] and tag in PROPER_NOUNS)
    for value in (*statement.values, *(Value("name", word, text.index(word)) for word in tagged)):
        terms = set(content_terms(value.text))
        is_asked = terms <= asked if kind == "date" else 2 * len(terms & asked) >= len(terms)
        is_shared = mentions(other.quote.passage.text, value) or any(is_same_value(value, v) for v in other.values)
        if value.kind == kind and not (is_asked or is_shared or is_subject(statement, value)):
            yield value
