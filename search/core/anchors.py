"""Find an earlier passage again by its words, after its document has changed or has been cut differently."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

from search.text.language import UNSPACED
from search.text.sentences import spans
from search.text.terms import dice, terms

_ENOUGH = 0.5  # of the shorter of the two passages
_MOSTLY = 0.6  # of the terms of the two
_RETYPED = 4  # words in a row. More than that is another statement
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")


def find_passage(quote: str, passages: Mapping[int, str]) -> int | None:
    """The passage that has most of the quote's sentences word for word, if that is enough to call it the same."""
    sentences = {quote[start:end] for start, end in spans(quote)}
    shared = {pk: sum(len(sentence) for sentence in sentences if sentence in text) for pk, text in passages.items()}
    best = max(shared, key=lambda pk: shared[pk], default=None)
    return best if best is not None and shared[best] > _ENOUGH * min(len(quote), len(passages[best])) else None


def find_edited(quote: str, passages: Mapping[int, str]) -> int | None:
    """The same, or else the one that has most of its terms, since every sentence may have been touched."""
    if verbatim := find_passage(quote, passages):
        return verbatim
    wanted = set(terms(quote))
    shared = {pk: dice(wanted, set(terms(text))) for pk, text in passages.items()}
    best = max(shared, key=lambda pk: shared[pk], default=None)
    return best if best is not None and shared[best] >= _MOSTLY else None


def locate(words: str, text: str) -> range | None:
    """Where the words are in the text, however they are spaced."""
    places = [at for at, character in enumerate(text) if not character.isspace()]
    wanted = "".join(words.split())
    start = "".join(text[at] for at in places).find(wanted)
    return range(places[start], places[start + len(wanted) - 1] + 1) if wanted and start >= 0 else None


def follow_words(words: str, old: str, new: str) -> str | None:
    """What the words of the old text have become in the new one. None if they were taken out or rewritten."""
    if not (was := locate(words, old)):
        return None
    before, after = list(_WORD.finditer(old)), list(_WORD.finditer(new))
    chosen = {at for at, word in enumerate(before) if word.end() > was.start and word.start() < was.stop}
    matcher = SequenceMatcher(None, [word[0] for word in before], [word[0] for word in after], autojunk=False)
    now: list[int] = []
    for change, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        touched = chosen.intersection(range(old_from, old_to))
        if change == "equal":
            now += (at - old_from + new_from for at in touched)
        elif change == "replace" and touched and max(old_to - old_from, new_to - new_from) <= _RETYPED:
            now += range(new_from, new_to)
    if 2 * len(now) <= len(chosen):
        return words if locate(words, new) else None
    followed = new[after[min(now)].start() : after[max(now)].end()]
    return words if locate(words, followed) else followed
