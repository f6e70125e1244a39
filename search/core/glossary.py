"""Query expansion with a collection's glossary: which of a team's terms a text has, and the text in other wordings.

A term and its meaning are alternatives. Side by side in one query, each would count against a passage that has only
the other. So a passage is compared with the question in the wording that the passage itself uses.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from search.core.evidence import Evidence
from search.messages import Message
from search.messages import gettext_noop as _
from search.text.common_words import COMMON
from search.text.language import UNSPACED, is_unspaced
from search.text.stopwords import ENGLISH
from search.text.terms import terms

MOST_MATCHES = 16  # in one text, so that its expansion stays short

_LETTER = rf"[^\W{UNSPACED}]"  # or digit, of a script that has spaces between its words
# A piece of an address, of a dotted name or of a code such as KB-4417 is no word.
_WORD_START = rf"(?<!{_LETTER})(?<!{_LETTER}[.@])"
_WORD_END = rf"(?!{_LETTER}|[.@]{_LETTER}|-\d)"
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("İ"): ord("I"), ord("ς"): ord("σ")}


def fold(text: str) -> str:
    """In lower case and without full-width letters. Every character keeps its offset."""
    return text.translate(_NARROW).lower().translate(_NARROW)


@dataclass(frozen=True)
class Definition:
    term: str
    meaning: str

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the text has the term. One such as IT needs its capitals, in a text that is not all capitals."""
        spans = _find(self.term, text)
        if self.term.islower() or fold(self.term) not in COMMON:
            return spans
        if text.isupper() and ENGLISH.intersection(fold(text).split()) - {fold(self.term)}:
            return []
        written = self.term.translate(_NARROW)
        return [(start, end) for start, end in spans if text[start:end].translate(_NARROW) == written]

    def is_preferred_by(self, texts: Iterable[str]) -> bool:
        """Whether the first of the texts that has the term or its meaning has the term."""
        for text in texts:
            if self.spans(text):
                return True
            if _find(self.meaning, text):
                return False
        return False


class Match(NamedTuple):
    start: int
    end: int
    definition: Definition


@dataclass(frozen=True)
class Glossary:
    definitions: tuple[Definition, ...] = ()

    def matches(self, text: str) -> list[Match]:
        """In the text's order. Of terms that overlap the longest counts, and none does within its own meaning."""
        if not self.definitions:
            return []
        folded, found = fold(text), list[Match]()
        for opening, definition in self._longest_first:
            if opening not in folded:
                continue
            taken = [*_find(definition.meaning, text), *((match.start, match.end) for match in found)]
            free = (span for span in definition.spans(text) if not any(_overlap(span, other) for other in taken))
            found += [Match(*span, definition) for span in free]
        return sorted(found, key=lambda match: match.start)[:MOST_MATCHES]

    def used_in(self, *texts: str) -> tuple[Definition, ...]:
        return tuple(dict.fromkeys(match.definition for text in texts for match in self.matches(text)))

    def expand(self, text: str, keep: Callable[[Definition], bool] = lambda definition: False) -> str:
        """With each term's meaning in its place. A meaning is not expanded in turn."""
        matches = [match for match in self.matches(text) if not keep(match.definition)]
        return _substitute(text, matches, lambda match: match.definition.meaning)

    def annotate(self, text: str) -> str:
        """With each term's meaning in brackets after it, for a language model."""
        return _substitute(
            text, self.matches(text), lambda match: f"{text[match.start : match.end]} ({match.definition.meaning})"
        )

    def worded_for(self, query: str, texts: Sequence[str]) -> str:
        """The query with the terms that the texts use, and the meanings of the others. The earlier text decides."""
        return self.expand(query, keep=lambda definition: definition.is_preferred_by(texts))

    def for_evidence(self, query: str, evidence: Sequence[Evidence]) -> str:
        return self.worded_for(query, [item.passage.indexed for item in evidence])

    def notices(self, *queries: str) -> list[Message]:
        """What a run with these queries says of the glossary, if anything."""
        used = "; ".join(f"{definition.term} = {definition.meaning}" for definition in self.used_in(*queries))
        return [Message(_("Searched with the glossary: %(entries)s."), {"entries": used})] if used else []

    @cached_property
    def _longest_first(self) -> list[tuple[str, Definition]]:
        """Each with its first word, which is quick to look for."""
        ordered = sorted(self.definitions, key=lambda definition: (-len(definition.term), definition.term))
        return [(fold(definition.term).split()[0], definition) for definition in ordered]


NO_GLOSSARY = Glossary()


def score_pairs(
    score: Callable[[str, Sequence[str]], Iterable[float]], queries: Sequence[str], texts: Sequence[str]
) -> list[float]:
    """Each text against its own wording of a query, with one call of the model for each wording."""
    places = defaultdict[str, list[int]](list)
    for at, query in enumerate(queries):
        places[query].append(at)
    scores: dict[int, float] = {}
    for query, own in places.items():
        scores.update(zip(own, map(float, score(query, [texts[at] for at in own])), strict=True))
    return [scores[at] for at in range(len(texts))]


def may_occur(words: str, idf: Callable[[Sequence[str]], dict[str, float]]) -> bool:
    """Whether an index may have a passage with the words. It cannot tell for a function word, such as IT."""
    wanted = {term for term in terms(words) if term not in ENGLISH}
    return wanted <= idf(sorted(wanted)).keys()


def _find(words: str, text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _pattern(words).finditer(fold(text))]


@lru_cache(4096)
def _pattern(words: str) -> re.Pattern[str]:
    before, after = "" if is_unspaced(words) else _WORD_START, "" if is_unspaced(words[-1]) else _WORD_END
    return re.compile(before + r"\s+".join(map(re.escape, fold(words).split())) + after)


def _overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _substitute(text: str, matches: Sequence[Match], words: Callable[[Match], str]) -> str:
    """A space parts an English meaning from a word that stood right beside its Chinese term."""
    pieces, at = [], 0
    for match in matches:
        pieces += [text[at : match.start], words(match)]
        at = match.end
    joined = ""
    for piece in (*pieces, text[at:]):
        joined += f" {piece}" if re.fullmatch(f"{_LETTER}{{2}}", joined[-1:] + piece[:1]) else piece
    return joined
