"""What fills a template's slots: one subject or several, and whether the sources speak of each."""

import re
from collections.abc import Iterable, Mapping
from itertools import product
from math import prod

from search import limits
from search.core.corpus import Corpus
from search.core.query_terms import QueryTerms
from search.core.record import Record
from search.text.terms import content_terms
from search.text.values import fold_text

_CONJUNCTION = re.compile(r" (?:and|or|&) |以及|[和与跟及或、]", re.IGNORECASE)
_SEPARATOR = re.compile(rf"{_CONJUNCTION.pattern}|[,，]", re.IGNORECASE)
_MOST_OF_IT = 0.5  # of a subject's words, by their IDF


def for_each_name(slots: Mapping[str, str], record: Record) -> list[dict[str, str]]:
    """The slots once for each name that is listed in one, as in “Maple and Juniper”."""
    listed = [_names(words, record) if _takes_a_name(slot) else [words] for slot, words in slots.items()]
    if prod(map(len, listed)) > limits.SUBQUERIES:
        return [dict(slots)]
    return [dict(zip(slots, chosen, strict=True)) for chosen in product(*listed)]


def subjects_of(slots: Mapping[str, str]) -> list[str]:
    """Beside a name, other slots say what is asked about it, which a source may put in its own words."""
    return [words for slot, words in slots.items() if _takes_a_name(slot)] or list(slots.values())


def are_mentioned(subjects: Iterable[str], record: Record, corpus: Corpus) -> bool:
    """Whether each is in one of the sources. Without that, a search finds a neighbour's facts."""
    sources = [item.passage.indexed for item in record.kept]

    def is_mentioned(subject: str) -> bool:
        parts = [QueryTerms(corpus, part) for part in _CONJUNCTION.split(subject) if content_terms(part)]
        return not parts or any(all(part.coverage(text) > _MOST_OF_IT for part in parts) for text in sources)

    return all(map(is_mentioned, subjects))


def _takes_a_name(slot: str) -> bool:
    return slot[0].isupper()


def _names(words: str, record: Record) -> list[str]:
    """“Research and Development” is one name if a passage that the question found has it so.

    Commas alone, as in “Paris, Texas”, make a list only of names that documents are about.
    """
    is_one = any(fold_text(words) in fold_text(item.passage.indexed) for item in record.evidence or ())
    parts = [part.strip() for part in _SEPARATOR.split(words) if part.strip()]
    titles = [fold_text(item.passage.title) for item in record.evidence or ()]
    are_titles = all(any(fold_text(part) in title for title in titles) for part in parts)
    is_list = parts and (_CONJUNCTION.search(words) or are_titles) and all(len(part) > 1 for part in parts)
    return list(dict.fromkeys(parts)) if is_list and not is_one else [words]
