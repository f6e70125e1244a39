"""Disputes between passages that are worded differently, as an entailment model sees them.

A value answers the question if its passage entails the question with that value filled in. Two answers are in dispute
if each passage lacks the other's, and one contradicts it.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from search.inference import cache
from search.inference.runtime import EntailmentModel
from search.pipeline.answer.contradiction import Statement, is_same_value, is_subject, mentions
from search.text.chinese_words import PROPER_NOUNS, tagged_words
from search.text.language import is_chinese
from search.text.terms import content_terms
from search.text.values import Kind, Value

Claim = tuple[Statement, Value]

_MOST_VALUES = 8  # that are read for one question
_ENTAILED, _CONTRADICTED = 0.7, 0.9
_SHORT = 400  # characters of a passage that is read whole
_BLANK = re.compile(
    r"\A\W*(?:who|what|which)(?: (?:city|country|team|company|movie|actor|person))?\b|\bhow (?:many|much)\b"
    r"|什么时候|何时|哪一?[年天]|几月几[日号]|多少|几|谁|哪里|哪儿|哪[一个家位座]+|哪|什么",
    re.IGNORECASE,
)
_INVERTED = re.compile(r"\A\W*(?:when|where|how \w+) (?:(is|was|are|were|will)|do|does|did) (.+?)( \w+)?\W*\Z", re.I)


def disputes(
    model: EntailmentModel, statements: Sequence[Statement], kind: Kind, query: str
) -> list[tuple[Claim, Claim]]:
    """The first, if any. The statements are from passages that seem to answer, the best first."""
    claims = _candidates(statements, kind, query)[:_MOST_VALUES]
    if not any(_exclude_each_other(*pair) for pair in combinations(claims, 2)):
        return []
    read = cache.inferences(model, [(_premise(statement), filled_in(query, value)) for statement, value in claims])
    answers = [claim for claim, one in zip(claims, read, strict=True) if math.exp(one.entailment) >= _ENTAILED]
    for one, other in [pair for pair in combinations(answers, 2) if _exclude_each_other(*pair)][:2]:
        crossed = [(_premise(a[0]), filled_in(query, b[1])) for a, b in ((one, other), (other, one))]
        if max(math.exp(read.contradiction) for read in cache.inferences(model, crossed)) >= _CONTRADICTED:
            return [(one, other)]
    return []


def filled_in(question: str, value: Value) -> str:
    """The question as a statement, with the value for its answer. The grammar need only be near."""
    question = question.strip().rstrip("?？")
    if blank := _BLANK.search(question):
        return question[: blank.start()] + value.text + question[blank.end() :]
    if inverted := _INVERTED.match(question):
        verb, subject, last = inverted.groups("")
        preposition = {"date": "on ", "name": "in "}.get(value.kind, "")
        return " ".join(f"{subject} {verb} {last} {preposition}{value.text}".split())
    return f"{question}{'是' if is_chinese(question) else ' is '}{value.text}"


def _candidates(statements: Sequence[Statement], kind: Kind, query: str) -> list[Claim]:
    """Each value once. The passages take turns, and none counts that all of them have."""
    passages, claims = list(dict.fromkeys(statement.quote.passage for statement in statements)), list[Claim]()
    turns: list[tuple[int, Claim]] = []
    for passage in passages:
        own = (one for one in statements if one.quote.passage is passage)
        found = [(one, value) for one in own for value in _values(one, kind, query)]
        turns += enumerate(claim for claim in found if not all(mentions(other.text, claim[1]) for other in passages))
    for _, claim in sorted(turns, key=lambda turn: turn[0]):
        if not any(is_same_value(claim[1], value) for _, value in claims):
            claims.append(claim)
    return claims


def _values(statement: Statement, kind: Kind, query: str) -> Iterator[Value]:
    """Those of the kind that was asked for, which the question does not give."""
    asked, text = set(content_terms(query)), statement.quote.text
    tagged = (word for word, tag in tagged_words(text) if word[1:] and tag in PROPER_NOUNS)
    for value in (*statement.values, *(Value("name", word, text.index(word)) for word in tagged)):
        terms = set(content_terms(value.text))
        is_asked = terms <= asked if kind == "date" else 2 * len(terms & asked) >= len(terms)
        if value.kind == kind and not (is_asked or is_subject(statement, value)):
            yield value


def _exclude_each_other(one: Claim, other: Claim) -> bool:
    ours, theirs = one[0].quote.passage, other[0].quote.passage
    return ours.document != theirs.document and not (mentions(ours.text, other[1]) or mentions(theirs.text, one[1]))


def _premise(statement: Statement) -> str:
    passage = statement.quote.passage
    return passage.indexed if len(passage.text) <= _SHORT else f"{passage.context}\n{statement.quote.text}".strip()
