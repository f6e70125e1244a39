"""Contradiction detection: whether two sentences give different values for the same thing.

They do if they are alike but for one value, or if each is to the point and has one value of the kind that was asked
for, with the same unit or in the same place beside the question's words.
"""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from search.pipeline.quotes import Quote
from search.text.language import UNSPACED, is_unspaced
from search.text.numbers import MONTHS, offered_numbers
from search.text.terms import content_terms
from search.text.values import Kind, Value, fold_text, values

_MIN_COVERAGE, _MAX_COVERAGE_GAP = 0.6, 0.25  # coverage of the query terms
_ALIKE, _ALIKE_UNMARKED = 0.7, 0.95  # of the tokens beside the change; more where no digit or capital marks a value
_MIN_ALIKE, _MAX_VALUE = 3, 12  # tokens
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
_DATELINE = re.compile(r"\s*(?:\.\.\.|…|[—–|·]|\Z)")
_NAMES = re.compile(r"(\w+)(?:(?: of| for| in)(?: \w+){1,4})? (?:is|was|by) (?:the )?\Z")


@dataclass(frozen=True)
class Statement:
    quote: Quote
    fit: float  # how much of the question it has, with its title and headings

    @cached_property
    def tokens(self) -> list[re.Match[str]]:
        return list(_TOKEN.finditer(self.quote.text))

    @cached_property
    def words(self) -> list[str]:
        return [token.casefold() for token in _TOKEN.findall(self.quote.text)]

    @cached_property
    def vocabulary(self) -> set[str]:
        return set(self.words)

    @cached_property
    def values(self) -> list[Value]:
        """Without the date that a snippet opens with."""
        text = self.quote.text
        return [
            value
            for value in values(text)
            if value.start or value.kind != "date" or not _DATELINE.match(text, value.end)
        ]

    def value_at(self, first: int, end: int, asked: Set[str]) -> Value | None:
        """The value that those tokens are part of, if they are nothing else."""
        text, changed = self.quote.text, self.tokens[first:end]
        start, stop = changed[0].start(), changed[-1].end()
        touched = [value for value in self.values if value.start < stop and start < value.end]
        loose = [
            token[0] for token in changed if not any(value.start <= token.start() < value.end for value in touched)
        ]
        if any(content_terms(word) and word.islower() for word in loose) or not (
            touched or is_unspaced(loose[0]) or loose[0].istitle()
        ):
            return None
        if touched and (
            touched[0].kind != "name" or not asked & {*content_terms(" ".join(value.text for value in touched))}
        ):
            start, stop = min(start, touched[0].start), max(stop, touched[-1].end)
        return Value(touched[0].kind if touched else "name", text[start:stop], start)


def contradictions(one: Statement, other: Statement, kind: Kind | None, query: str) -> Iterator[tuple[Value, Value]]:
    asked = set(content_terms(query))
    for a, b in (*_substitutions(one, other, asked), *_slot_conflicts(one, other, kind, asked)):
        fits = kind is None or kind in (a.kind, b.kind) or "name" not in (kind, a.kind)
        # A value that the question gives tells which of the two it means, and a source with both is not in dispute.
        settled = any(
            mentions(text, value)
            for text, value in ((query, a), (query, b), (other.quote.text, a), (one.quote.text, b))
        )
        both = mentions(other.quote.passage.text, a) and mentions(one.quote.passage.text, b)
        if fits and not (is_same_value(a, b) or settled or both or is_subject(one, a) or is_subject(other, b)):
            yield a, b


def is_same_value(one: Value, other: Value) -> bool:
    """However it is spelled, and even if one gives less of it: 2019 is no other date than 4 May 2019."""
    if "name" in (one.kind, other.kind):
        ours, theirs = (set(fold_text(value.text).split()) for value in (one, other))
        return ours <= theirs or theirs <= ours
    if one.kind == other.kind == "date":
        return all(a == b or not (a and b) for a, b in zip(_date(one.text), _date(other.text), strict=True))
    return offered_numbers(one.text) == offered_numbers(other.text)


def mentions(text: str, value: Value) -> bool:
    if value.kind == "name":
        return fold_text(value.text) in fold_text(text)
    return any(other.text == value.text for other in values(text))


def _substitutions(one: Statement, other: Statement, asked: Set[str]) -> Iterator[tuple[Value, Value]]:
    """Two changes are more often two things, each with its own value, than a dispute."""
    shared = len(one.vocabulary & other.vocabulary)
    if one.words == other.words or shared < max(_MIN_ALIKE, len(one.vocabulary) / 3):
        return
    blocks = SequenceMatcher(None, one.words, other.words, autojunk=False).get_opcodes()
    changes = [block[1:] for block in blocks if block[0] != "equal"]
    # One value can change in several blocks, if a word or a character within it stays.
    if all(after[0] - before[1] <= 1 for before, after in pairwise(changes)):
        changes = [(changes[0][0], changes[-1][1], changes[0][2], changes[-1][3])]
    swaps = [(a, b, c, d) for a, b, c, d in changes if a < b and c < d]
    if len({(*one.words[a:b], "", *other.words[c:d]) for a, b, c, d in swaps}) != 1:
        return
    (a, b, c, d), alike = swaps[0], sum(end - start for tag, start, end, *_ in blocks if tag == "equal")
    beside = max(len(one.words) - len(swaps) * (b - a), len(other.words) - len(swaps) * (d - c))
    ours, theirs = one.value_at(a, b, asked), other.value_at(c, d, asked)
    if ours and theirs and max(b - a, d - c) <= _MAX_VALUE:
        unmarked = is_unspaced(one.words[a]) or is_unspaced(other.words[c])
        least, share = (2 * _MIN_ALIKE, _ALIKE_UNMARKED) if unmarked else (_MIN_ALIKE, _ALIKE)
        if alike >= max(least, share * beside):
            yield ours, theirs


def _slot_conflicts(
    one: Statement, other: Statement, kind: Kind | None, asked: Set[str]
) -> Iterator[tuple[Value, Value]]:
    if kind and min(one.fit, other.fit) >= _MIN_COVERAGE and abs(one.fit - other.fit) <= _MAX_COVERAGE_GAP:
        ours, theirs = (_values_by_slot(statement, kind, asked) for statement in (one, other))
        shared = [(ours[place], theirs[place]) for place in ours if place in theirs]
        if all(len(a) == len(b) == 1 and not is_same_value(a[0], b[0]) for a, b in shared):
            yield from ((a[0], b[0]) for a, b in shared)


def _values_by_slot(statement: Statement, kind: Kind, asked: Set[str]) -> dict[str, list[Value]]:
    """Its values of that kind that the question does not give: numbers by unit, and names by the word they answer."""
    text, places = statement.quote.text, dict[str, list[Value]]()
    for value in statement.values:
        if value.kind != kind or asked & set(content_terms(value.text)):
            continue
        place = "date"
        if kind == "number":
            following = "".join(_TOKEN.findall(text[value.end :].removeprefix("个"))[:1])
            place = re.sub("[^$€£¥%]", "", value.text) or "".join(content_terms(following))
        elif kind == "name":
            role = _NAMES.search(text[max(0, value.start - 80) : value.start])
            place = "".join(asked & set(content_terms(role[1]))) if role else ""
        if place:
            places.setdefault(place, []).append(value)
    return places


def is_subject(statement: Statement, value: Value) -> bool:
    """Documents that each say the same of their own subject list things, and do not disagree."""
    return value.kind == "name" and fold_text(value.text) in fold_text(statement.quote.passage.title)


def _date(text: str) -> tuple[int, int, int]:
    """Year, month and day, with 0 for what it leaves out."""
    digits = [int(number) for number in re.findall(r"\d+", text)]
    named = [
        at
        for word in re.findall("[A-Z][a-z]+", text)
        for at, month in enumerate(MONTHS, 1)
        if month.startswith(word.lower())
    ]
    month, day, *_ = (*named, *(number for number in digits if number < 100), 0, 0)
    return max((number for number in digits if number >= 100), default=0), month, day
