"""What a token, or its place among others, tells about the edge of a slot."""

from collections.abc import Sequence

from feedback.store.matching.tokens import Token


def shape_of(token: Token) -> str:
    if token.kind != "content":
        return token.kind
    if token.is_name:
        return "name"
    is_lone_character = len(token.text) == 1 and not token.text.isascii()
    form = token.form if token.text.isascii() or token.form in ("n", "v", "a", "m") else ""
    return f"{'character' if is_lone_character else 'word'}_{form}"


def ending_of(token: Token) -> str:
    """What tells the kind of thing that a name ends with: an English word, or a Chinese character."""
    return token.key if token.key.isascii() else token.key[-1]


def cue_of(token: Token) -> str:
    """What a neighbour tells of a slot's role."""
    return token.text if token.kind == "preposition" else "word" if token.has_meaning else token.kind


def role_of(token: Token) -> str:
    if token.kind != "content":
        return "light" if token.kind == "light" else "grammar"
    if token.sense and not token.is_name:
        return token.sense
    if token.form in ("v", "ed"):
        return "verb"
    return "modifier" if token.form in ("a", "d", "ly", "er", "est", "able") else "noun"


def are_joined(between: Sequence[Token]) -> bool:
    """Whether the things on either side are coordinated, as in “tea or coffee”."""
    return [token.kind for token in between if token.kind not in ("determiner", "break")] == ["conjunction"]


def neighbour_of(tokens: Sequence[Token], at: int, step: int) -> int:
    at += step
    while 0 <= at < len(tokens) and tokens[at].kind == "determiner":
        at += step
    return at
