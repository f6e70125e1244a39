"""Highlighting: which of a passage's words the search matched."""

import re
from collections.abc import Set

from search.core.passage import Passage
from search.core.plan import Plan
from search.text.language import UNSPACED, is_unspaced
from search.text.terms import query_terms, terms

_WORD = re.compile(rf"(?=([{UNSPACED}]{{2}}))|([^\W_{UNSPACED}]+)")  # Chinese in overlapping pairs


def searched_terms(plan: Plan) -> set[str]:
    return {term for step in plan.subqueries for term in query_terms(plan.query(step))}


def pieces(text: str, wanted: Set[str]) -> list[tuple[str, bool]]:
    """The whole text in order, each piece with whether it matched."""
    spans: list[list[int]] = []
    for match in _WORD.finditer(text):
        word, (start, end) = match[match.lastindex or 0], match.span(match.lastindex or 0)
        if word in wanted if is_unspaced(word) else not wanted.isdisjoint(terms(word)):
            if spans and start <= spans[-1][1]:
                spans[-1][1] = end
            else:
                spans.append([start, end])
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return [
        (text[edges[at] : edges[at + 1]], bool(at % 2)) for at in range(len(edges) - 1) if edges[at] < edges[at + 1]
    ]


def best_start(passage: Passage, wanted: Set[str]) -> int:
    """Where the sentence with most of the terms begins."""
    parts = [part for part in passage.parts if part.kind != "heading"]
    best = max(parts, key=lambda part: len(wanted & {*terms(passage.text[part.start : part.end])}), default=None)
    return best.start if best else 0


def matched_words(text: str, wanted: Set[str]) -> list[str]:
    return list({piece.casefold(): piece for piece, hit in reversed(pieces(text, wanted)) if hit}.values())[::-1]
