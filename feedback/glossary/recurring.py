"""Synonyms from pins: a word that no document has, in several questions that were pinned to the same subject."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from feedback.glossary import words
from feedback.glossary.words import Idf
from feedback.models import Event
from search.core.glossary import Definition, fold
from search.text.common_words import COMMON
from search.text.language import is_unspaced
from search.text.names import phrases
from search.text.terms import content_terms

_LEAST_QUESTIONS = 2
_AGREEMENT = 0.75  # of the word's pins
_MEANING_WORDS = 4


@dataclass(frozen=True)
class Pin:
    event: Event
    title: str
    headings: tuple[str, ...]  # above the passage, outermost first


def recurring_words(pins: Sequence[Pin], idf: Idf) -> Iterator[tuple[Definition, list[Pin]]]:
    """Each with the pins that speak for it."""
    by_word = defaultdict[str, list[Pin]](list)
    for pin in pins:
        for word in _telling_words(pin.event.question):
            by_word[word].append(pin)
    repeated = {word: own for word, own in by_word.items() if _are_several_questions(own)}
    by_subject = defaultdict[tuple[str, tuple[Pin, ...]], list[str]](list)
    for word, own in repeated.items():
        if words.is_unknown(word, idf) and (subject := _shared_heading(own) or _shared_phrase(own)):
            by_subject[subject].append(word)
    for (meaning, agreeing), unknown in by_subject.items():
        already_asked = any(Definition(meaning, "").spans(pin.event.question) for pin in agreeing)
        if not already_asked and (term := _joined(unknown, agreeing[0].event.question)):
            yield Definition(term, words.as_meaning(meaning)), list(agreeing)


def _telling_words(question: str) -> set[str]:
    """English words that are not everyday ones, and pairs of Chinese characters."""
    pairs = (clause[at : at + 2] for clause in words.clauses(question) for at in range(len(clause) - 1))
    chinese = (pair for pair in pairs if all(is_unspaced(token[0]) for token in pair) and words.is_phrase(pair, 1))
    spaced = (fold(word) for phrase in phrases(question) for word in phrase.split())
    return {*map(words.text_of, chinese), *(word for word in spaced if word.isalpha() and word not in COMMON)}


def _are_several_questions(pins: Sequence[Pin]) -> bool:
    return len({frozenset(content_terms(pin.event.question)) for pin in pins}) >= _LEAST_QUESTIONS


def _shared_heading(pins: Sequence[Pin]) -> tuple[str, tuple[Pin, ...]] | None:
    """The innermost that nearly all of them have, or else their title."""
    for name in dict.fromkeys(name for pin in pins for name in (*reversed(pin.headings), pin.title)):
        agreeing = tuple(pin for pin in pins if name in (*pin.headings, pin.title))
        is_short = words.is_phrase(words.tokens(name), _MEANING_WORDS)
        if is_short and len(agreeing) >= _AGREEMENT * len(pins) and _are_several_questions(agreeing):
            return name, agreeing
    return None


def _shared_phrase(pins: Sequence[Pin]) -> tuple[str, tuple[Pin, ...]] | None:
    """The longest that different passages all have, if no other is as long."""
    first, *others = dict.fromkeys(pin.event.quote for pin in pins)
    if not others:
        return None
    shared: dict[str, int] = {}
    folded = [fold(other) for other in others]
    for clause in words.clauses(first):
        for at in range(len(clause)):
            for end in range(at + 2, min(len(clause), at + 2 * _MEANING_WORDS) + 1):
                phrase = words.text_of(run := clause[at:end])
                if not all(fold(phrase) in other for other in folded):
                    break
                if words.is_phrase(run, _MEANING_WORDS) and not words.is_phrase(run, 1):
                    shared[words.as_meaning(phrase)] = len(run)
    longest = [phrase for phrase, size in shared.items() if size == max(shared.values())]
    return (longest[0], tuple(pins)) if len(longest) == 1 else None


def _joined(unknown: Sequence[str], question: str) -> str:
    """As the question writes them. Blank if they do not stand together, since any of them could then be the term."""
    spans = sorted(span for word in unknown for span in Definition(word, "").spans(question)[:1])
    apart = any(question[end:start].strip() for (_, end), (start, _) in pairwise(spans))
    return "" if apart or not spans else question[spans[0][0] : spans[-1][1]]
