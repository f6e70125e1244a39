"""Find an earlier passage again by its words, after its document has changed or has been cut differently."""

from collections.abc import Mapping

from search.text.sentences import spans

_ENOUGH = 0.5  # of the shorter of the two passages


def find_passage(quote: str, passages: Mapping[int, str]) -> int | None:
    """The passage that has most of the quote's sentences word for word, if that is enough to call it the same."""
    sentences = {quote[start:end] for start, end in spans(quote)}
    shared = {pk: sum(len(sentence) for sentence in sentences if sentence in text) for pk, text in passages.items()}
    best = max(shared, key=lambda pk: shared[pk], default=None)
    return best if best is not None and shared[best] > _ENOUGH * min(len(quote), len(passages[best])) else None
