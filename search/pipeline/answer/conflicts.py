"""Knowledge conflicts: what the best passages disagree on, with the sources of each side."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

from search.core.edits import Label
from search.core.evidence import Citation, Conflict, Evidence, Side
from search.core.passage import Passage
from search.core.query_terms import QueryTerms
from search.pipeline.answer.answerability import unheard_of, unmentioned
from search.pipeline.answer.contradiction import Statement, disputed, mentions, same
from search.pipeline.quotes import quotes_in
from search.pipeline.titles import subject
from search.text.values import Value, asked_for, folded, values

_PASSAGES, _SENTENCES = 8, 5  # the best of the evidence, and of each passage
_LONGEST = 600  # characters of a sentence
_MOST_SIDES = 4
# Coverage of the query terms: that a passage has, that it lacks beside the best, and that only one of two has.
_ON_TOPIC, _BEHIND, _APART = 0.2, 0.25, 0.15

_Claim = tuple[Statement, Value]


def conflicts(query: str, wording: QueryTerms, evidence: Sequence[Evidence]) -> tuple[Conflict, ...]:
    """The one that bears most on the question, if there is any."""
    covered = {item.passage: wording.coverage(item.passage.indexed) for item in evidence[:_PASSAGES]}
    least = max(_ON_TOPIC, max(covered.values(), default=0) - _BEHIND)
    # A passage that has a word of the question which another lacks, or whose title it names, has another subject.
    named = {each: bool(subject(each).strip()) and folded(subject(each)) in folded(query) for each in covered}
    speaking = [each for each in covered if covered[each] >= least]
    subjects, words = cache(_subjects), cache(lambda passage: folded(passage.indexed))
    comparable = {
        pair
        for a, b in combinations(speaking, 2)
        if a.document != b.document
        and named[a] == named[b]
        and 2 * wording.coverage(a.indexed, b.indexed) - covered[a] - covered[b] <= _APART
        and not all(any(name not in words(other) for name in subjects(one)) for one, other in ((a, b), (b, a)))
        for pair in ((a.id, b.id), (b.id, a.id))
    }
    if not comparable:
        return ()
    statements, kind = [each for passage in speaking for each in _statements(wording, passage)], asked_for(query)
    found = [
        ((one, a), (other, b))
        for one, other in combinations(sorted(statements, key=lambda each: -each.fit), 2)
        if (one.quote.passage.id, other.quote.passage.id) in comparable
        for a, b in disputed(one, other, kind, query)
    ]
    passages = [statement.quote.passage for pair in found[:1] for statement, _ in pair]
    if (
        not found
        or unheard_of(query, wording)
        or (any(each.title for each in passages) and unmentioned(query, passages))
    ):
        return ()
    first = found[0][0][1]
    claims = [claim for pair in found if any(same(value, first) for _, value in pair) for claim in pair]
    said: list[Value] = []
    for _, value in claims:
        if not any(same(value, each) for each in said):
            said.append(value)
    return (Conflict(first.kind, tuple(_side(value, said, claims, statements) for value in said[:_MOST_SIDES])),)


def _subjects(passage: Passage) -> set[str]:
    """Names that both its title and its text have. One that another passage lacks sets it apart, as “Berlin” does."""
    title, said = folded(passage.title), (quote.text for quote in quotes_in(passage) if quote.kind != "heading")
    named = (each for text in said if title.strip() for each in values(text) if each.kind == "name")
    return {name for each in named if (name := folded(each.text)) in title}


def choosing(conflict: Conflict, side: Side) -> list[Label]:
    """To choose a side is to call its passages relevant and the others' irrelevant, so it teaches as any grade does."""
    right = dict.fromkeys(citation.passage for citation in side.citations)
    wrong = sorted(conflict.passages.difference(right))
    return [*(Label(passage=pk, grade=2) for pk in right), *(Label(passage=pk, grade=0) for pk in wrong)]


def _statements(wording: QueryTerms, passage: Passage) -> list[Statement]:
    quotes = (each for each in quotes_in(passage) if each.kind != "heading" and len(each.text) <= _LONGEST)
    found = [Statement(each, wording.coverage(each.text, passage.context)) for each in quotes if not each.leads_on]
    return sorted(found, key=lambda each: -each.fit)[:_SENTENCES]


def _side(value: Value, said: Sequence[Value], claims: Sequence[_Claim], statements: Sequence[Statement]) -> Side:
    """With one sentence of each passage that gives this value and none of the others."""
    others = [each for each in said if each is not value]
    quotes = [each.quote for each, own in claims if same(own, value) and not any(same(own, o) for o in others)]
    quotes += [each.quote for each, own in claims if own is value]
    for quote in (each.quote for each in statements if mentions(each.quote.text, value)):
        if not any(mentions(quote.passage.text, other) for other in others):
            quotes.append(quote)
    cited: dict[int, Citation] = {}
    for quote in quotes:
        cited.setdefault(quote.passage.id, Citation(quote.passage.id, quote.text))
    return Side(value.text, tuple(cited.values()))
