"""Passage traits that a preference can be about: origin, recency, language and topics."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence, Set
from urllib.parse import urlsplit

from agents.schemas import Numbers
from search.core.passage import Passage
from search.text.language import is_chinese, is_unspaced
from search.text.names import phrases
from search.text.terms import content_terms, terms

KINDS = ("place", "document", "recent", "chinese", "topic")
_MOST_WORDS = 16
_WORD = re.compile(r"[\w.-]*\w")


def passage_traits(passages: Sequence[Passage], collection_id: int, topics: Set[str], query: str) -> list[Numbers]:
    """Recency runs from -0.5 to 0.5 among these passages. A topic counts only where the query does not name it."""
    dates = sorted({passage.date for passage in passages if passage.date})
    topics, by_passage = topics - set(content_terms(query)), []
    for passage in passages:
        traits = {f"document:{passage.document}": 1.0}
        if name := place(passage):
            traits[f"place:{collection_id}:{name}"] = 1.0
        if passage.date and len(dates) > 1:
            traits["recent"] = (bisect_left(dates, passage.date) + bisect_right(dates, passage.date)) / len(dates) / 2
            traits["recent"] = round(traits["recent"] - 0.5, 3)
        if is_chinese(passage.text):
            traits["chinese"] = 1.0
        if topics:
            traits |= {f"topic:{term}": 1.0 for term in sorted(topics & set(terms(passage.indexed)))}
        by_passage.append(traits)
    return by_passage


def place(passage: Passage) -> str:
    """Its site or its folder."""
    if passage.url and (host := urlsplit(passage.url).hostname):
        return host.removeprefix("www.")
    return passage.source.partition("#")[0].rpartition("/")[0]


def words(text: str) -> dict[str, str]:
    """A text's topical terms, each with the word that stands for it there."""
    word_by_term = {term: term for term in content_terms(text) if is_unspaced(term) and len(term) == 2}
    for word in _WORD.findall(" ".join(phrases(text))):
        if len(word) > 2 and (own := content_terms(word)):
            word_by_term.setdefault(own[0], word)
    return dict(list(word_by_term.items())[:_MOST_WORDS])
