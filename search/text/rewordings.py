"""What the words of two questions show of whether they ask the same."""

from search.text.names import names
from search.text.terms import query_terms

_SHARED_WORDS = 0.5  # of the shorter question's


def is_rewording(question: str, other: str) -> bool:
    """Many of the same words, and no name swapped."""
    ours, theirs = set(query_terms(question)), set(query_terms(other))
    return len(ours & theirs) > _SHARED_WORDS * min(len(ours), len(theirs)) and not swaps_a_name(question, other)


def swaps_a_name(question: str, other: str) -> bool:
    """To swap one name for another is to ask something else."""
    ours, theirs = set(names(question)), set(names(other))
    return bool(ours - theirs and theirs - ours)
