"""The sentences of the sources that bear most on a claim, as citations and as premises for an entailment model."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, combinations
from typing import NamedTuple

from search.core.evidence import Citation
from search.core.passage import Passage
from search.pipeline.answer.support.claims import Claim, names_in
from search.pipeline.answer.support.wording import Wording
from search.text.content_words import content_words
from search.text.language import is_chinese, width
from search.text.numbers import offered_numbers
from search.text.sentences import spans

Similarity = Callable[[str, Sequence[str]], Sequence[float]]  # of a text to each other, or to none if it cannot say

_MOST_LINES, _MOST_CODE_LINES = 4, 40
_LEAST_GAIN = 0.08  # the share of a claim that one more line must add
_NEARLY_AS_GOOD = 0.7  # of the best line's score, from which the sources that the model cited are kept to
_WORTH_CITING = 0.15  # the share of a claim that a further line must add, unless it has one of its figures
_BY_MEANING = 0.5  # the weight of the encoder's similarity, against 1 for having all the claim's words
_EMBEDDED, _EMBEDDED_ACROSS = 8, 32  # lines, for one claim
_PREMISE = 900  # letters, within which the lines' neighbours are added
_SURROUNDINGS = 1_500


@dataclass(frozen=True)
class Source:
    """What a prompt gives under one number."""

    label: str
    passages: tuple[Passage, ...]  # in order, each with the part of its text that is given
    written: str = ""  # a person's words, which are given in place of the passages that they rest on
    is_section: bool = True  # more of the same section may be added

    @classmethod
    def of(cls, passage: Passage) -> "Source":
        names = " > ".join(dict.fromkeys(filter(None, (passage.title, passage.heading))))
        return cls(" ".join(names.split())[:120] + (f" ({passage.date})" if passage.date else ""), (passage,))

    @property
    def text(self) -> str:
        return self.written or "\n".join(passage.text for passage in self.passages)


@dataclass(frozen=True)
class Line:
    """A sentence, a row or a line of code."""

    source: int  # its place among the prompt's sources
    at: int  # and among that source's lines
    passage: int  # the place of its passage in the source
    start: int  # in that passage
    text: str = field(compare=False)
    terms: frozenset[str] = field(compare=False)
    numbers: frozenset[Decimal] = field(compare=False)

    @property
    def names(self) -> frozenset[str]:
        return names_in(self.text)


class Subject(NamedTuple):
    """One of two things that a question names, with the source that is about it."""

    terms: frozenset[str]  # that tell it from the other
    lines: Sequence[Line]


class Sources:
    """Those of one prompt."""

    def __init__(self, sources: Sequence[Source], similarity: Similarity | None) -> None:
        self._sources, self._similarity = sources, similarity
        self._label_terms = [content_words(source.label) for source in sources]
        self._lines = [list(_lines(at, source)) for at, source in enumerate(sources)]
        self._in_chinese = [is_chinese(source.text) for source in sources]
        self._all = [line for lines in self._lines for line in lines]
        self._frequencies = Counter(term for line in self._all for term in line.terms)

    @cached_property
    def wording(self) -> Wording:
        return _wording_of(self._sources)

    def is_copy(self, claim: Claim, lines: Sequence[Line]) -> bool:
        ours, theirs = (text.casefold().rstrip(".。").split() for text in (claim.text, Claim.of(lines[0].text).text))
        return ours == theirs

    def coverage(self, terms: frozenset[str], lines: Sequence[Line]) -> float:
        """The share of the terms that the lines or their titles have. A rare term counts for more."""
        held = frozenset().union(*(line.terms | self._label_terms[line.source] for line in lines))
        return self._weight(terms & held) / (self._weight(terms) or 1)

    def bearing_on(self, claim: Claim, numbers: Sequence[int]) -> list[Line]:
        """The best line, and then each that adds most of what the others leave out. `numbers` are those cited."""
        whole, cited = self._weight(claim.terms) or 1, [number - 1 for number in numbers]

        def gain(line: Line, chosen: Sequence[Line]) -> float:
            # A line takes the words of its title for granted.
            terms = claim.terms.difference(self._label_terms[line.source], *(other.terms for other in chosen))
            figures = claim.numbers.difference(*(other.numbers for other in chosen))
            share = self._weight(terms & line.terms) / whole
            share += _LEAST_GAIN * len(figures & line.numbers) if share or not chosen else 0
            return share

        scores = {line: gain(line, ()) + self.coverage(claim.terms, [line]) / 4 for line in self._all}
        for line, similarity in self._similarities(claim, scores, cited):
            scores[line] += _BY_MEANING * similarity
        if not scores or scores[best := max(scores, key=scores.__getitem__)] <= 0:
            return []
        own = {line: score for line, score in scores.items() if line.source in cited}
        has_names = all(
            map(_wording_of(one for at, one in enumerate(self._sources) if at in cited).has_name, claim.names)
        )
        if own and has_names and max(own.values()) >= _NEARLY_AS_GOOD * scores[best]:
            best, scores = max(own, key=own.__getitem__), own
        chosen = [best]
        while len(chosen) < (_MOST_CODE_LINES if claim.is_code else _MOST_LINES):
            line = max(scores, key=lambda line: gain(line, chosen) * _closeness(line, chosen))
            if gain(line, chosen) <= (0 if claim.is_code else _LEAST_GAIN):
                break
            chosen.append(line)
        return chosen

    def about(self, asked: frozenset[str]) -> list[Subject]:
        """The two that the question's terms name best, or none."""
        subjects = [
            (self._label_terms[at] or lines[0].terms) & asked if lines else frozenset()
            for at, lines in enumerate(self._lines)
        ]

        def told_apart(pair: tuple[int, int]) -> float:
            one, other = (subjects[at] for at in pair)
            return self._weight(one - other) * self._weight(other - one)

        if not (pairs := list(filter(told_apart, combinations(range(len(subjects)), 2)))):
            return []
        pair = max(pairs, key=told_apart)
        return [Subject(subjects[own] - subjects[other], self._lines[own]) for own, other in (pair, pair[::-1])]

    def relevance(self, text: str, lines: Sequence[Line]) -> dict[Line, float]:
        lines = list(dict.fromkeys(lines))
        by_words = {line: self.coverage(content_words(text), [line]) for line in lines}
        by_meaning = self._similarity(text, [line.text for line in lines]) if self._similarity else ()
        return by_words | dict(zip(lines, by_meaning, strict=False))

    def premise(self, lines: Sequence[Line], with_neighbours: bool = True) -> str:
        """In the sources' order, under their titles, and with their neighbours as far as there is room."""
        chosen = set(lines)
        for step in (-1, 1, -2) if with_neighbours else ():
            for line in lines:
                near = self._lines[line.source][line.at + step :][:1] if line.at + step >= 0 else []
                if sum(width(one.text) for one in chosen.union(near)) <= _PREMISE:
                    chosen.update(near)
        parts = []
        for source in dict.fromkeys(line.source for line in lines):
            parts += [f"{label}:"] if (label := self._sources[source].label) else []
            parts += (line.text for line in self._lines[source] if line in chosen)
        return " ".join(parts)

    def surroundings(self, line: Line) -> str:
        """As much of its source as an entailment model can read, for a claim that sums it up."""
        nearest_first = sorted(self._lines[line.source], key=lambda other: abs(other.at - line.at))
        widths = accumulate(width(other.text) for other in nearest_first)
        near = [other for other, total in zip(nearest_first, widths, strict=True) if total <= _SURROUNDINGS]
        return self.premise(near or [line], with_neighbours=False)

    def citations(self, claim: Claim, found: Sequence[Line]) -> tuple[Citation, ...]:
        """Of the best line, and of those that add enough to it."""
        lines = list(found[:1])
        for line in found[1:]:
            gain = self.coverage(claim.terms, [*lines, line]) - self.coverage(claim.terms, lines)
            figures = claim.numbers.intersection(line.numbers).difference(*(other.numbers for other in lines))
            lines += [line] if claim.is_code or figures or gain >= _WORTH_CITING else []
        return self.quotes(lines)

    def quotes(self, lines: Sequence[Line]) -> tuple[Citation, ...]:
        """Lines that are close together make one quote. The first line's comes first."""
        stretches: list[list[Line]] = []
        for line in sorted(lines, key=lambda line: (line.source, line.at)):
            last = stretches[-1][-1] if stretches else None
            if last and (last.source, last.passage) == (line.source, line.passage) and line.at - last.at <= 2:
                stretches[-1].append(line)
            else:
                stretches.append([line])
        stretches.sort(key=lambda stretch: min(map(lines.index, stretch)))
        return tuple(dict.fromkeys(citation for stretch in stretches for citation in self._cite(stretch)))

    def _cite(self, stretch: Sequence[Line]) -> list[Citation]:
        first, last, source = stretch[0], stretch[-1], self._sources[stretch[0].source]
        if source.written:
            return [Citation(passage.id, passage.text) for passage in source.passages]
        passage = source.passages[first.passage]
        return [Citation(passage.id, passage.text[first.start : last.start + len(last.text)])]

    def _weight(self, terms: frozenset[str]) -> float:
        return sum(math.log(2 + len(self._all) / self._frequencies.get(term, 1)) for term in sorted(terms))

    def _similarities(
        self, claim: Claim, scores: dict[Line, float], cited: Sequence[int]
    ) -> Iterator[tuple[Line, float]]:
        """Of the lines with most of its words, and of those in another language, which can have few."""
        if not self._similarity or claim.is_code:
            return
        best = sorted(scores, key=lambda line: (-scores[line], line.source not in cited))
        foreign = {at for at, in_chinese in enumerate(self._in_chinese) if in_chinese != is_chinese(claim.text)}
        across = [line for line in best if line.source in foreign][:_EMBEDDED_ACROSS]
        lines = list(dict.fromkeys((*best[:_EMBEDDED], *across)))
        yield from zip(lines, self._similarity(claim.text, [line.text for line in lines]), strict=False)


def _wording_of(sources: Iterable[Source]) -> Wording:
    return Wording("\n".join(f"{source.label}\n{source.text}" for source in sources))


def _lines(place: int, source: Source) -> Iterator[Line]:
    texts = [source.written] if source.written else [passage.text for passage in source.passages]
    found = ((passage, start, text[start:end]) for passage, text in enumerate(texts) for start, end in spans(text))
    for at, (passage, start, text) in enumerate(found):
        yield Line(place, at, passage, start, text, content_words(text), offered_numbers(text))


def _closeness(line: Line, chosen: Sequence[Line]) -> float:
    """Among lines that add as much, one beside those chosen is likelier to be about the same thing."""
    distance = min((abs(line.at - other.at) for other in chosen if other.source == line.source), default=math.inf)
    return 1 + 0.5 / max(1, distance)
