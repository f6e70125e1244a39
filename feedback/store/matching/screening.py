"""Screening: the chance that a pattern fits, from its words and its stored vector alone. No model runs for it."""

from collections.abc import Iterable, Sequence
from itertools import compress, groupby

from feedback.store.matching.tokens import Token, answer_kind_features, pattern_tokens, share_a_root
from search.pipeline.weights import Instance

SCREEN_MODEL = "template/screen"
_USUAL_SLOT = 2  # words


def screen(question: Sequence[Token], pattern: str, nearness: float) -> Instance:
    """`nearness` is the cosine of their vectors."""
    parts = pattern_tokens(pattern)
    ours, theirs = ([token for token in some if token.kind == "content"] for some in (question, parts))
    slots = sum(part.kind == "slot" for part in parts)
    named = sum(part.kind == "slot" and part.text[0].isupper() for part in parts)
    shared = sum(_is_among(part, question) for part in theirs)
    is_new = [token.kind == "content" and not _is_among(token, parts) for token in question]
    added = [token for token in compress(question, is_new) if not token.is_name]
    names = _count_runs(new and token.is_name for token, new in zip(question, is_new, strict=True))
    stretches = _count_runs(is_new)  # each needs a slot, or must mean what words of the pattern do
    grammar = [part for part in parts if part.key and part.kind != "content"]
    chinese = not all(part.text.isascii() for part in theirs)
    features = {
        "bias": 1,
        "chinese": chinese,
        "nearness": nearness,
        "chinese/nearness": chinese * nearness,
        "shared": shared / len(theirs) if theirs else 1,
        "shares_any": shared > 0,
        "missing": len(theirs) - shared,
        "shared_grammar": sum(_is_among(part, question) for part in grammar) / max(1, len(grammar)),
        "surplus": max(0, len(added) - _USUAL_SLOT * slots - (len(theirs) - shared)),
        "few_words": max(0, slots - len(ours) + shared),
        "slots": slots,
        "many_slots": max(0, slots - 2),
        "words": len(question),
        "names_differ": abs(names - named) * (names > 0),
        "lacks_slots": max(0, stretches - slots),
        "lacks_stretches": max(0, slots - stretches),
        "clauses_differ": abs(_clauses(question) - _clauses(parts)),
        "links_differ": abs(_links(question) - _links(parts)),
        "links": min(_links(question), _links(parts)),
    }
    return Instance(SCREEN_MODEL, features | answer_kind_features(question, parts))


def _is_among(word: Token, others: Sequence[Token]) -> bool:
    return any(word.key == other.key or (other.has_meaning and share_a_root(word.text, other.text)) for other in others)


def _count_runs(marks: Iterable[bool]) -> int:
    return sum(mark for mark, _ in groupby(marks))


def _clauses(tokens: Sequence[Token]) -> int:
    return max(1, sum(token.kind == "interrogative" or token.text == "that" for token in tokens))


def _links(tokens: Sequence[Token]) -> int:
    return sum(token.text in ("of", "的") for token in tokens)
