"""Notices for an answer that quotes a figure in place of which someone has written another, for any question."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from django.utils import timezone
from django.utils.text import Truncator

from feedback.fixes.replacements import Replacement, replacements
from feedback.models import Fix, FixSource
from search import table_cache
from search.core.record import Record
from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Run
from search.models.restrictions import hidden_from
from search.pages.presenters.prose import without_markup
from search.text.numbers import offered_numbers
from search.text.quantities import Quantity, quantities
from search.text.sentences import sentences

_OTHER_FIGURE = _(
    "A source quoted here has %(figure)s, but the verified answer of %(date)s to “%(question)s” is: %(answer)s"
)
_LONGEST = 300  # characters of the written answer, and of its question, that are shown
_MOST_NOTICES = 3


class _Quoted(NamedTuple):
    figure: Quantity
    line: str
    document: int
    passage_text: str


def notices(run: Run) -> list[Message]:
    """The latest first. They are made for each viewing, so they follow the fixes and nothing of those is stored."""
    if not (quoted := list(_quoted_figures(run.record))):
        return []
    homes = {document: home.pk for document, home in run.collection_by_document().items()}
    found: list[tuple[Fix, Message]] = []
    with table_cache.reading():
        for collection in set(homes.values()):
            own = [one for one in quoted if homes.get(one.document) == collection]
            found += [(fix, notice) for fix in _written_answers(collection) if (notice := _notice(fix, own))]
    found.sort(key=lambda pair: pair[0].decided, reverse=True)
    return [notice for _fix, notice in found[:_MOST_NOTICES]]


def _quoted_figures(record: Record) -> Iterator[_Quoted]:
    """Those that a sentence cites and also gives, which a model's need not."""
    passages = {passage.id: passage for passage in record.cited}
    for sentence in (sentence for sentence in record.sentences if sentence.origin != "user"):
        given = offered_numbers(sentence.text)
        for citation in (citation for citation in sentence.citations if citation.passage in passages):
            passage = passages[citation.passage]
            for line in sentences(citation.quote):
                for figure in quantities(line):
                    if figure.numbers <= given:
                        yield _Quoted(figure, line, passage.document, passage.text)


@table_cache.cached(Fix, FixSource, capacity=100)
def _written_answers(collection_id: int) -> list[Fix]:
    written = Fix.objects.in_force().filter(collection=collection_id, kind=Fix.Kind.WRITTEN, shared=True)
    return list(written.prefetch_related("sources"))


def _notice(fix: Fix, quoted: Sequence[_Quoted]) -> Message | None:
    cited_texts = tuple(source.text for source in fix.sources.all())
    answer, replaced = _read(fix.question, fix.text, cited_texts)
    for one in quoted:
        differing = [
            replacement
            for replacement in replaced
            if replacement.old == one.figure and (one.passage_text in cited_texts or replacement.is_about(one.line))
        ]
        if differing and _is_open_to_readers_of(fix, one.document):
            shown = answer if len(answer) <= _LONGEST else f"… {differing[0].sentence}"
            values: dict[str, str | int] = {
                "figure": one.figure.text,
                "date": timezone.localdate(fix.decided).isoformat(),
                "question": Truncator(fix.question).chars(_LONGEST),
                "answer": Truncator(shown).chars(_LONGEST),
            }
            return Message(_OTHER_FIGURE, values)
    return None


@lru_cache(5_000)
def _read(question: str, markdown: str, cited_texts: tuple[str, ...]) -> tuple[str, list[Replacement]]:
    """A written answer's words, and what they replace. This outlasts the rows' cache, which any fix served empties."""
    answer = without_markup(markdown)
    return answer, replacements(question, answer, "\n".join(cited_texts))


def _is_open_to_readers_of(fix: Fix, document: int) -> bool:
    others = {source.document_id for source in fix.sources.all()}.union(fix.inherits) - {document}
    return hidden_from(None, fix.collection_id).isdisjoint(others)
