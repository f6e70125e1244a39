"""Question to plan to evidence to answer, with the record so far after each step."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.pipeline.evidence import Finder
from search.pipeline.types import Answerer, Draft, Planner, Question, Record, Restart, Sentence

_PLANNED_WITHOUT = Message(_("Your words were searched for as typed."))
_ANSWERED_WITHOUT = Message(_("This answer is quoted from the sources instead."))
_UNREAD = Message(
    _(
        "This collection's models do not read the question's language, so only its exact words were searched for. "
        "The owner can change the languages in the collection's settings."
    )
)


@dataclass(frozen=True)
class Pipeline:
    """The `plain` methods need no language model: they serve `fast` plans, and stand in when the chosen ones fail."""

    planner: Planner
    finder: Finder
    answerer: Answerer
    plain_planner: Planner
    plain_answerer: Answerer
    model: str = ""  # the language model that is called on, if any

    def run(self, question: Question) -> Iterator[Record]:
        record = Record()
        yield record
        for name, stage in (("plan", self.plan), ("evidence", self.evidence), ("answer", self.answer)):
            started = time.perf_counter()
            for record in stage(question, record):  # noqa: B020 (a stage starts from the last one's final record)
                record = replace(record, timings_ms=record.timings_ms | {name: _since(started)})
                yield record
        if record.abstained and not self.finder.resources.encoder().reads(question.text):
            yield record.with_notice(_UNREAD)

    def plan(self, question: Question, record: Record) -> Iterator[Record]:
        planner = self.plain_planner if question.depth == "fast" else self.planner
        try:
            plan = planner.plan(question)
        except Problem as problem:
            plan = self.plain_planner.plan(question)
            record = record.with_notice(problem.message, _PLANNED_WITHOUT)
        yield replace(record, plan=plan)

    def evidence(self, question: Question, record: Record) -> Iterator[Record]:
        assert record.plan
        yield replace(record, evidence=tuple(self.finder.find(question, record.plan)))

    def answer(self, question: Question, record: Record) -> Iterator[Record]:
        if self.answerer is not self.plain_answerer:
            try:
                yield from _written(self.answerer, question, replace(record, model=self.model))
                return
            except Problem as problem:
                record = record.with_notice(problem.message, _ANSWERED_WITHOUT)
        yield from _written(self.plain_answerer, question, record)


def _written(answerer: Answerer, question: Question, start: Record) -> Iterator[Record]:
    assert start.plan
    kept = [item for item in start.evidence or () if item.kept]
    record = start
    for output in answerer.answer(question, start.plan, kept) if kept else ():
        match output:
            case Sentence():
                sentence = replace(output, id=f"s{len(record.sentences) + 1}")
                record = replace(record, sentences=(*record.sentences, sentence), draft="")
            case Draft():
                record = replace(record, draft=output.text)
            case Restart():
                record = start
            case Message():
                record = record.with_notice(output)
        yield record
    yield replace(record, draft="", abstained=not record.sentences)


def _since(started: float) -> float:
    return round(1000 * (time.perf_counter() - started), 1)
