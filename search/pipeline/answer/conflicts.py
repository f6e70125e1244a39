"""Knowledge conflicts: what the best passages disagree on, with the sources of each side."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import combinations

from search.core.edits import Label
from search.core.evidence import Citation, Conflict, Evidence, Side
from search.core.passage import Passage
from search.core.query_terms import QueryTerms
from search.inference.runtime import UNRELATED_SCORE, EntailmentModel
from search.pipeline.answer import entailed_conflicts
from search.pipeline.answer.answerability import missing_entities, unit_score, unknown_modifiers
from search.pipeline.answer.contradiction import Statement, contradictions, is_same_value, mentions
from search.pipeline.answer.entailed_conflicts import Claim
from search.pipeline.quotes import quotes_in
from search.pipeline.titles import subject
from search.text.values import Value, expected_answer_type, fold_text, values

_PASSAGES, _SENTENCES = 8, 5  # the best of the evidence, and of each passage
_READ, _READ_SENTENCES = 5, 2  # the same, for the entailment model
_ANSWERING = 0.9  # by the reranker, against 1 for a typical answer
_MAX_SENTENCE = 600  # characters of a sentence
_MAX_SIDES = 4
# Coverage of the query terms: that a passage has, that it lacks beside the best, and that only one of two has.
_ON_TOPIC, _BEHIND, _APART = 0.2, 0.25, 0.15


def conflicts(
    query: str, query_terms: QueryTerms, evidence: Sequence[Evidence], entailment: Callable[[], EntailmentModel | None]
) -> tuple[Conflict, ...]:
    """The one that bears most on the question, if there is any."""
    kind, statements_of = expected_answer_type(query), cache(partial(_statements, query_terms))
    comparable = _comparable(query, query_terms, evidence)
    compared = [item.passage for item in evidence if any(item.passage.id in pair for pair in comparable)]
    statements = [statement for passage in compared for statement in statements_of(passage)]
    disputes = [
        ((one, a), (other, b))
        for one, other in combinations(sorted(statements, key=lambda statement: -statement.fit), 2)
        if (one.quote.passage.id, other.quote.passage.id) in comparable
        for a, b in contradictions(one, other, kind, query)
    ]
    # Without a word of the question, as in another language, nothing shows that it is about the same thing.
    on_topic = (item for item in evidence if _seems_to_answer(item) and query_terms.coverage(item.passage.indexed))
    answering = [item.passage for item in on_topic][:_READ]
    if not disputes and kind and len(answering) > 1 and (model := entailment()) and model.reads(query):
        statements = [statement for passage in answering for statement in statements_of(passage)[:_READ_SENTENCES]]
        disputes = entailed_conflicts.disputes(model, statements, kind, query)
    passages = [statement.quote.passage for pair in disputes[:1] for statement, _ in pair]
    if (
        not disputes
        or unknown_modifiers(query, query_terms)
        or (any(passage.title for passage in passages) and missing_entities(query, passages))
    ):
        return ()
    first = disputes[0][0][1]
    claims = [claim for pair in disputes if any(is_same_value(value, first) for _, value in pair) for claim in pair]
    distinct: list[Value] = []
    for _, value in claims:
        if not any(is_same_value(value, other) for other in distinct):
            distinct.append(value)
    return (Conflict(first.kind, tuple(_side(value, distinct, claims, statements) for value in distinct[:_MAX_SIDES])),)


def _seems_to_answer(item: Evidence) -> bool:
    return unit_score(item.features.get("reranker", UNRELATED_SCORE)) >= _ANSWERING


def _comparable(query: str, query_terms: QueryTerms, evidence: Sequence[Evidence]) -> set[tuple[int, int]]:
    """The pairs of passages that are about the same thing, as far as their words show."""
    covered = {item.passage: query_terms.coverage(item.passage.indexed) for item in evidence[:_PASSAGES]}
    least = max(_ON_TOPIC, max(covered.values(), default=0) - _BEHIND)
    # A passage that has a word of the question which another lacks, or whose title it names, has another subject.
    named = {
        passage: bool(subject(passage).strip()) and fold_text(subject(passage)) in fold_text(query)
        for passage in covered
    }
    on_topic = [passage for passage in covered if covered[passage] >= least]
    subjects, words = cache(_subjects), cache(lambda passage: fold_text(passage.indexed))
    return {
        pair
        for a, b in combinations(on_topic, 2)
        if a.document != b.document
        and named[a] == named[b]
        and 2 * query_terms.coverage(a.indexed, b.indexed) - covered[a] - covered[b] <= _APART
        and not all(any(name not in words(other) for name in subjects(one)) for one, other in ((a, b), (b, a)))
        for pair in ((a.id, b.id), (b.id, a.id))
    }


def _subjects(passage: Passage) -> set[str]:
    """Names that both its title and its text have. One that another passage lacks sets it apart, as “Berlin” does."""
    title, said = fold_text(passage.title), (quote.text for quote in quotes_in(passage) if quote.kind != "heading")
    named = (value for text in said if title.strip() for value in values(text) if value.kind == "name")
    return {name for value in named if (name := fold_text(value.text)) in title}


def labels_for_side(conflict: Conflict, side: Side) -> list[Label]:
    """To choose a side is to call its passages relevant and the others' irrelevant, so it teaches as any grade does."""
    right = dict.fromkeys(citation.passage for citation in side.citations)
    wrong = sorted(conflict.passages.difference(right))
    return [*(Label(passage=pk, grade=2) for pk in right), *(Label(passage=pk, grade=0) for pk in wrong)]


def _statements(query_terms: QueryTerms, passage: Passage) -> list[Statement]:
    quotes = (quote for quote in quotes_in(passage) if quote.kind != "heading" and len(quote.text) <= _MAX_SENTENCE)
    statements = [
        Statement(quote, query_terms.coverage(quote.text, passage.context)) for quote in quotes if not quote.is_lead_in
    ]
    return sorted(statements, key=lambda statement: -statement.fit)[:_SENTENCES]


def _side(value: Value, distinct: Sequence[Value], claims: Sequence[Claim], statements: Sequence[Statement]) -> Side:
    """With one sentence of each passage that gives this value and none of the others."""
    others = [other for other in distinct if other is not value]
    quotes = [
        statement.quote
        for statement, own in claims
        if is_same_value(own, value) and not any(is_same_value(own, o) for o in others)
    ]
    quotes += [statement.quote for statement, own in claims if own is value]
    for quote in (statement.quote for statement in statements if mentions(statement.quote.text, value)):
        if not any(mentions(quote.passage.text, other) for other in others):
            quotes.append(quote)
    cited: dict[int, Citation] = {}
    for quote in quotes:
        cited.setdefault(quote.passage.id, Citation(quote.passage.id, quote.text))
    return Side(value.text, tuple(cited.values()))
