"""Question to plan to evidence to answer, with the record so far after each step."""

import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from types import UnionType

from search.core import edits as v
from search.core.answer import Draft, Fallback, Prompted, Restart, Sentence
from search.core.fixes import AppliedFix
from search.core.glossary import NO_GLOSSARY, Glossary
from search.core.protocols import Answerer, EvidenceFinder, Planner
from search.core.question import Question
from search.core.record import Record
from search.messages import Message, Problem
from search.messages import gettext_noop as _
from search.pipeline.edits import apply_answer, apply_evidence, apply_plan, apply_verified

_PLANNED_WITHOUT = _("Your words were searched for as typed.")
_ANSWERED_WITHOUT = _("This answer is quoted from the sources instead.")
_PERSONALIZED = Message(_("Personalised: the profile under My agent raised or lowered some of the sources."))
_BY_KEYWORDS = Message(_("This search went by keywords alone, and may have missed passages in other words."))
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
    evidence_stage: EvidenceFinder
    answerer: Answerer
    plain_planner: Planner
    plain_answerer: Answerer
    reads: Callable[[str], bool]  # whether the models know a question's language
    model: str = ""  # the language model that is called on, if any
    writer: str = ""  # the same, if it writes the answer
    release: str = ""
    notices: tuple[Message, ...] = ()  # for every run
    encoder_error: Callable[[], Message | None] = lambda: None  # why the encoder has failed this run, if it has
    glossary: Glossary = NO_GLOSSARY

    def run(self, question: Question, record: Record | None = None, earlier: Record | None = None) -> Iterator[Record]:
        """`record` has the edits to apply. Of an `earlier` version, all is reused that they leave as it was."""
        record = (record or Record()).with_notice(*self.notices)
        question = replace(question, flags=apply_answer.flags(record.edits))
        yield record
        for name, stage in (("plan", self.plan), ("evidence", self.evidence), ("answer", self.answer)):
            started = time.perf_counter()
            for record in stage(question, record, earlier):  # noqa: B020 (a stage starts from the last one's record)
                record = replace(record, timings_ms=record.timings_ms | {name: _elapsed_ms(started)})
                yield record
        if error := self.encoder_error():
            yield record.with_notice(error, _BY_KEYWORDS)
        elif record.abstained and not self.reads(question.text) and not self.encoder_error():
            yield record.with_notice(_UNREAD)

    def plan(self, question: Question, record: Record, earlier: Record | None) -> Iterator[Record]:
        if record.unedited:
            plan = apply_plan.apply_edits(record.unedited.plan, record.edits, question.text)
            same = earlier and earlier.plan and plan == earlier.plan.bare
            yield (
                replace(record, plan=earlier.plan, reused=("plan",)) if earlier and same else replace(record, plan=plan)
            )
            return
        planner = self.plain_planner if question.depth == "fast" else self.planner
        try:
            plan = planner.plan(question)
        except Problem as problem:
            plan = self.plain_planner.plan(question)
            record = record.with_notice(Fallback(_PLANNED_WITHOUT, cause=problem.message))
        yield replace(record, plan=plan)

    def evidence(self, question: Question, record: Record, earlier: Record | None) -> Iterator[Record]:
        if (
            earlier
            and record.reused
            and _same_edits(record, earlier, v.EvidenceEdit | v.WriteAnswer)
            and _is_intact(earlier)
        ):
            ranked = replace(record, evidence=earlier.evidence, searches=earlier.searches, recalled=earlier.recalled)
            ranked = replace(ranked, strength=earlier.strength, conflicts=earlier.conflicts)
            ranked = replace(ranked, reused=(*record.reused, "evidence"))
        else:
            for ranked in self.evidence_stage.steps(question, record, earlier):
                if ranked.evidence is None:
                    yield ranked
        ranked = ranked.with_notice(*self.glossary.notices(*(search.query for search in ranked.searches)))
        yield ranked.with_notice(_PERSONALIZED) if _is_personalized(ranked) else ranked

    def answer(self, question: Question, record: Record, earlier: Record | None) -> Iterator[Record]:
        versions: Iterable[Record]
        if verified := apply_verified.verified_answer(question, record):
            versions = [_with_verified(record, verified, earlier)]
        elif earlier and not earlier.verified and _has_same_input(record, earlier):
            written = earlier.sentences if earlier.written is None else earlier.written
            record = replace(record, sentences=written, model=earlier.model, prompt=earlier.prompt)
            record = replace(record, knowledge=earlier.knowledge, from_memory=earlier.from_memory, trace=earlier.trace)
            record = replace(record, confidence=earlier.confidence, rows=earlier.rows)
            record = replace(record, reused=(*record.reused, "answer"))
            versions = [record.with_notice(*earlier.notices)]
        else:
            dismissed = frozenset(apply_evidence.dismissed(record.edits).union(record.unwanted))
            similar = tuple(fix for fix in record.fixes if fix.text and not fix.holds)
            versions = self._write(replace(question, dismissed=dismissed, verified=similar), record, earlier)
        edits = apply_verified.edits_since(record.edits) if verified else record.edits
        for record in versions:
            yield replace(record, sentences=apply_answer.apply_edits(record.sentences, edits))
        sentences = apply_answer.apply_edits(record.sentences, edits)
        unchanged = None if sentences == record.sentences else record.sentences
        record = replace(record, sentences=sentences, written=unchanged, draft="", abstained=not sentences)
        if unchanged:  # a rewritten sentence is not what was verified
            record = replace(record, verified=None)
        yield record if sentences else replace(record, confidence="low")

    def _write(self, question: Question, record: Record, earlier: Record | None) -> Iterator[Record]:
        if self.answerer is not self.plain_answerer:
            try:
                yield from _run_answerer(self.answerer, question, replace(record, model=self.writer), earlier)
                return
            except Problem as problem:
                record = record.with_notice(Fallback(_ANSWERED_WITHOUT, cause=problem.message))
        yield from _run_answerer(self.plain_answerer, question, record, earlier)


def _with_verified(record: Record, fix: AppliedFix, earlier: Record | None) -> Record:
    for sentence in apply_verified.sentences(fix, record):
        named = replace(sentence, id=_sentence_id(sentence, record, earlier))
        record = replace(record, sentences=(*record.sentences, named))
    return replace(record, verified=fix, confidence="high" if fix.holds else "low", conflicts=())


def _same_edits(record: Record, earlier: Record, kind: type | UnionType) -> bool:
    ours, theirs = (
        [applied.id for applied in version.edits if isinstance(applied.edit, kind)] for version in (record, earlier)
    )
    return ours == theirs


def _is_personalized(record: Record) -> bool:
    """Whether the profile moved a passage that is read, or would be. The score also decides the cut and the quote."""
    read = {item.passage.id for item in record.kept}
    for search in record.searches:
        plain = sorted(search.hits, key=lambda hit: hit.contributions.get("profile", 0) - hit.score)
        next_in_line = [hit for hit in plain if hit.passage not in read][:1]
        concerned = (*(hit for hit in plain if hit.passage in read), *plain[: len(read)], *next_in_line)
        if any(hit.contributions.get("profile") for hit in concerned):
            return True
    return False


def _is_intact(record: Record) -> bool:
    return not any(item.kept and item.deleted for item in record.evidence or ())


def _has_same_input(record: Record, earlier: Record) -> bool:
    """Whether the answerer would be given just what it was given before."""
    if earlier.written == ():  # or what it wrote has been blanked
        return False
    ours, theirs = (
        [(item.passage, item.vouched, item.pinned) for item in version.kept] for version in (record, earlier)
    )
    # A list draws on passages beyond the kept ones, so it depends on what is excluded or filtered out there.
    restored = apply_evidence.dismissed(earlier.edits) - apply_evidence.dismissed(record.edits)
    if restored or (earlier.rows and not _same_edits(record, earlier, v.EvidenceEdit)):
        return False
    same_flags = apply_answer.flags(record.edits) == apply_answer.flags(earlier.edits)
    same_style = _same_edits(record, earlier, v.Restyle)
    return same_flags and same_style and ours == theirs and record.plan == earlier.plan and _is_intact(earlier)


def _run_answerer(answerer: Answerer, question: Question, start: Record, earlier: Record | None) -> Iterator[Record]:
    assert start.plan
    record = start
    for output in answerer.answer(question, start.plan, start.kept) if start.kept else ():
        match output:
            case Sentence():
                sentence = replace(output, id=_sentence_id(output, record, earlier))
                record = replace(record, sentences=(*record.sentences, sentence), draft="")
            case Draft():
                record = replace(record, draft=output.text)
            case Restart():
                record = start
            case Prompted():
                record = start = replace(start, prompt=output)
            case Message():
                record = record.with_notice(output)
            case _:
                record, start = output.apply(record, question), output.apply(start, question)
        yield record
    yield record


def _sentence_id(sentence: Sentence, record: Record, earlier: Record | None) -> str:
    """An id never names another sentence in the next version, so an edit that comes late cannot hit the wrong one."""
    if not earlier:
        return f"s{len(record.sentences) + 1}"
    known = {old.text: old.id for old in earlier.written or earlier.sentences}
    name = known.get(sentence.text) or f"s{zlib.crc32(sentence.text.encode()):08x}"
    return f"{name[:20]}-{len(record.sentences)}" if any(other.id == name for other in record.sentences) else name


def _elapsed_ms(started: float) -> float:
    return round(1000 * (time.perf_counter() - started), 1)
