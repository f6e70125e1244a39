"""A faithful sentence with one thing changed by rule."""

import re
from collections.abc import Iterator

from search.pipeline.answer.support.claims import Claim
from search.text.language import is_chinese

_NEGATED = re.compile(r"(?<=\bcan)not\b|(?<=\w) not\b(?! only)|不(?=[能会是需可])")
_AUXILIARY = re.compile(
    r"\b(?:is|are|was|were|can|will|must|should)\b(?= \w)|(?=可以|需要|(?<![但于还只就])是|(?<![功性可才])能)"
)
_FIGURE = re.compile(r"(?<=[ 一-鿿$])\d+")


def changed(sentence: str) -> Iterator[tuple[str, str]]:
    """Each change that it allows, with its kind."""
    chinese = is_chinese(sentence)
    if names := sorted(Claim.of(sentence).names):
        yield "name", sentence.replace(names[0], "Marlowe" if names[0].isascii() else "赵文轩")
    if figure := _FIGURE.search(sentence):
        yield "number", f"{sentence[: figure.start()]}{int(figure[0]) + 2}{sentence[figure.end() :]}"
    if _NEGATED.search(sentence):
        yield "negation", _NEGATED.sub("", sentence, 1)
    elif verb := _AUXILIARY.search(sentence):
        yield "negation", sentence[: verb.end()] + ("不" if chinese else " not") + sentence[verb.end() :]
