"""Words selected in a document, as the edits that make them the answer."""

import re

from search import limits
from search.core import anchors
from search.core import edits as v
from search.core.layout import Part
from search.core.passage import Passage
from search.index.corpus import PostgresCorpus
from search.messages import Problem
from search.messages import gettext_noop as _
from search.models import Document
from search.text.language import UNSPACED

_SLACK = 2_000  # characters, by which a browser's count may be off
_IN_WORD = re.compile(rf"[^\W{UNSPACED}]{{2}}")
_LONGEST_WORD = 40
_NOTHING = Problem(_("Select the words of the answer first."))
_TOO_MUCH = Problem(_("That is too long for an answer. Select less, or write the answer."))
_NOT_FOUND = Problem(_("Those words could not be found in the document. It may have changed, so open it again."))


def verifying_edits(document: Document, words: str, near: int) -> list[v.Edit]:
    """One `verify` for each passage that the words lie in. They start `near` that offset. Raises Refused."""
    if not _has_words(words):
        raise v.Refused("words", _NOTHING)
    if len(" ".join(words.split())) > limits.ANSWER_CHARS:
        raise v.Refused("words", _TOO_MUCH)
    index, span = document.collection.live_index(), _nearest(words, document.text, near)
    if not (index and span):
        raise v.Refused("words", _NOT_FOUND)
    span = _whole_words(span, document.text)
    passages = PostgresCorpus(index).passages_over(document.pk, [Part("text", span.start, span.stop)])
    if len(passages) > limits.SOURCES_PER_ANSWER:
        raise v.Refused("words", _TOO_MUCH)
    if not passages or not all(document.text.startswith(passage.text, passage.start) for passage in passages):
        raise v.Refused("words", _NOT_FOUND)  # the index has yet to catch up with the document
    quotes = ((passage.id, _quote(passage, span)) for passage in passages)
    return v.parse([{"op": "verify", "passage": pk, "quote": quote} for pk, quote in quotes if _has_words(quote)])


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _nearest(words: str, text: str, near: int) -> range | None:
    """However they are spaced."""
    window = range(max(0, near - _SLACK), min(len(text), near + _SLACK + 2 * len(words)))
    places = [at for at in window if not text[at].isspace()]
    squeezed, wanted = "".join(text[at] for at in places), "".join(words.split())
    starts = (at for at in range(len(places)) if squeezed.startswith(wanted, at))
    start = min(starts, key=lambda at: abs(places[at] - near), default=None)
    return None if start is None else range(places[start], places[start + len(wanted) - 1] + 1)


def _whole_words(span: range, text: str) -> range:
    """A drag often stops a letter short."""

    def edge(offset: int, step: int) -> int:
        outward = range(offset, offset + step * _LONGEST_WORD, step)
        return next((at for at in outward if at == 0 or not _IN_WORD.match(text, at - 1)), offset)

    return range(edge(span.start, -1), edge(span.stop, 1))


def _quote(passage: Passage, span: range) -> str:
    """Words that the passage also has earlier would be taken for those, so they come with their whole sentence."""
    start, end = max(0, span.start - passage.start), span.stop - passage.start
    first = anchors.locate(passage.text[start:end], passage.text)
    touched = [part for part in passage.parts if part.start < end and part.end > start]
    if first and touched and first.start < touched[0].start:
        start, end = touched[0].start, touched[-1].end
    return passage.text[start:end]
