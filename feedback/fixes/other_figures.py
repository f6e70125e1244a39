"""Notices for an answer that quotes a figure in place of which someone has written another, for any question."""

from collections.abc import Sequence

from django.utils import timezone
from django.utils.text import Truncator

from feedback.models import Fix, FixSource
from search import table_cache
from search.core.answer import Sentence
from search.core.passage import Passage
from search.messages import Message
from search.messages import gettext_noop as _
from search.models import Run
from search.models.restrictions import hidden_from
from search.pipeline.quotes import quotes_in
from search.text.numbers import offered_numbers
from search.text.terms import content_terms, dice
from search.text.values import expected_answer_type, unit_of, values

_OTHER_FIGURE = _("On %(date)s, “%(question)s” was answered with another figure than this source has: %(answer)s")
_LONGEST = 300  # characters of the written answer that are shown
_MOST_NOTICES = 3

Figure = tuple[str, str]  # its unit, and its text


def notices(run: Run) -> list[Message]:
    """The latest first. They are made for each viewing, so they follow the fixes and nothing of those is stored."""
    record = run.record
    answered = _passages_with_written_answers()
    passages = {passage.id: passage for passage in record.cited if passage.id in answered}
    if not passages or record.rejects_fixes:
        return []
    citing = FixSource.objects.filter(passage__in=passages).values("fix")
    written = Fix.objects.in_force().filter(pk__in=citing, kind=Fix.Kind.WRITTEN, shared=True)
    differing = (
        fix
        for fix in written.order_by("-decided").prefetch_related("sources")
        for passage in (passages[source.passage] for source in fix.sources.all() if source.passage in passages)
        if _is_quoted(fix, passage, record.sentences) and _is_open_to_readers_of(fix, passage)
    )
    return [_notice(fix) for fix in dict.fromkeys(differing)][:_MOST_NOTICES]


def replaced_figures(question: str, answer: str, passage: Passage, cited_text: str) -> dict[str, set[Figure]]:
    """By line: the one most like the answer that has a figure in the unit of a new one, and those that repeat it.

    It is a guess, since the answer may only add a case that its sources leave out.
    """
    known = offered_numbers(cited_text)
    units = {unit for unit, text in _figures(answer) if not offered_numbers(text) <= known}
    any_unit = "" in units and expected_answer_type(question) == "number"  # as in “It went up to 30.”
    lines = {
        quote.text: {(unit, text) for unit, text in _figures(quote.text) if any_unit or (unit and unit in units)}
        for quote in quotes_in(passage)
        if quote.kind != "heading"
    }
    terms = set(content_terms(f"{question}\n{answer}"))
    nearest = max(filter(lines.get, lines), key=lambda line: dice(terms, set(content_terms(line))), default=None)
    return {line: lines[nearest] for line in lines if nearest and lines[nearest] <= lines[line]}


@table_cache.cached(Fix, FixSource)
def _passages_with_written_answers() -> frozenset[int]:
    return frozenset(FixSource.objects.filter(fix__kind=Fix.Kind.WRITTEN).values_list("passage", flat=True))


def _is_quoted(fix: Fix, passage: Passage, sentences: Sequence[Sentence]) -> bool:
    """Whether a sentence cites such a line and gives its figure, which a model's need not."""
    cited_text = "\n".join(source.text for source in fix.sources.all())
    return any(
        citation.passage == passage.id
        and (line in citation.quote or citation.quote in line)
        and any(offered_numbers(text) <= offered_numbers(sentence.text) for _unit, text in figures)
        for line, figures in replaced_figures(fix.question, fix.text, passage, cited_text).items()
        for sentence in sentences
        if sentence.origin != "user"
        for citation in sentence.citations
    )


def _is_open_to_readers_of(fix: Fix, passage: Passage) -> bool:
    others = {source.document_id for source in fix.sources.all()}.union(fix.inherits) - {passage.document}
    return hidden_from(None, fix.collection_id).isdisjoint(others)


def _notice(fix: Fix) -> Message:
    answer = Truncator(fix.text).chars(_LONGEST)
    date = timezone.localdate(fix.decided).isoformat()
    return Message(_OTHER_FIGURE, {"date": date, "question": fix.question, "answer": answer})


def _figures(text: str) -> set[Figure]:
    return {(unit_of(value, text), value.text) for value in values(text) if value.kind != "name"}
