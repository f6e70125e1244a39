"""Members' corrected plans and answers as JSONL for fine-tuning a language model, with the prompts that we send."""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Max
from django.http import FileResponse

from feedback.memory import trust
from feedback.models import Correction
from search.core.answer import Sentence
from search.core.plan import Plan
from search.core.question import Question
from search.core.record import AppliedEdit, Record
from search.inference.chat.model import Prompt
from search.models import Collection, Run
from search.pipeline.answer.llm.prompts import answer_prompt
from search.pipeline.answer.support.premises import Source
from search.pipeline.edits import apply_answer
from search.pipeline.edits.apply_plan import apply_edits
from search.pipeline.plan.llm import plan_prompt, plan_reply
from search.runs.presentation.outline import once_each

_CONTEXT = 16_000  # tokens

Messages = list[dict[str, str]]

# OpenAI and TRL read the same conversations for supervised training, but spell preferences differently.
FORMATS: dict[str, Callable[[Messages, Messages, Messages], dict[str, Any]]] = {
    "sft": lambda prompt, good, bad: {"messages": prompt + good},
    "dpo-openai": lambda prompt, good, bad: {
        "input": {"messages": prompt},
        "preferred_output": good,
        "non_preferred_output": bad,
    },
    "dpo-trl": lambda prompt, good, bad: {"prompt": prompt, "chosen": good, "rejected": bad},
}


@dataclass(frozen=True)
class _Pair:
    prompt: Prompt
    good: str
    bad: str


def download(collection: Collection, kind: str) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    file.writelines(f"{json.dumps(row, ensure_ascii=False)}\n".encode() for row in rows(collection, kind))
    file.seek(0)
    name = f"{collection.slug}-{kind}.jsonl"
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/x-ndjson; charset=utf-8")


def rows(collection: Collection, kind: str) -> Iterator[dict[str, Any]]:
    """One per member, question and stage: the latest version, with only the edits that still stand."""
    corrections = Correction.objects.filter(collection=collection, user__isnull=False)
    trusted = trust.current(collection, set(corrections.values_list("user", flat=True)))
    corrections = corrections.filter(user__in=[user for user in trusted if trusted[user] >= trust.MEMBER])
    latest = corrections.values("user", "event__family", "event__stage").annotate(last=Max("pk")).values("last")
    for correction in corrections.filter(pk__in=latest).select_related("event__run").order_by("pk").iterator(100):
        event, run = correction.event, correction.event.run
        standing = corrections.filter(user=correction.user_id, event__family=event.family, event__stage=event.stage)
        ids = set(standing.values_list("event__edit", flat=True))
        edits = [applied for applied in run.record.edits if applied.id in ids]
        pair = (_plan_pair if event.stage == "plan" else _answer_pair)(run, edits) if edits else None
        if pair and pair.good and pair.bad and pair.good != pair.bad:
            prompt = [{"role": "system", "content": pair.prompt.system}, {"role": "user", "content": pair.prompt.user}]
            yield FORMATS[kind](prompt, *([{"role": "assistant", "content": text}] for text in (pair.good, pair.bad)))


def _plan_pair(run: Run, edits: Sequence[AppliedEdit]) -> _Pair | None:
    """A follow-up is left out: its prompt would hold earlier questions, which are in no log."""
    assert run.record.unedited
    first = run.record.unedited.plan
    if first.standalone != run.question:
        return None
    plans = apply_edits(first, edits, run.question), first
    good, bad = (plan_reply(plan.standalone, [*map(plan.query, plan.subqueries)], plan.summary) for plan in plans)
    return _Pair(plan_prompt(Question(run.question), _CONTEXT), good, bad)


def _answer_pair(run: Run, edits: Sequence[AppliedEdit]) -> _Pair | None:
    record = run.record
    if not (record.plan and record.kept):
        return None
    plan = Plan.from_texts(record.plan.standalone, [record.plan.standalone], record.plan.summary)
    offered = [Source.of(item.passage) for item in record.kept]
    prompt, sources = answer_prompt(Question(run.question, style=run.style), plan, offered, (), _CONTEXT)
    written = list(record.sentences if record.written is None else record.written)
    for applied in edits:  # a flagged sentence was left out when the answer was written anew
        if applied.sentence and all(sentence.text != applied.sentence.text for sentence in written):
            written.insert(applied.position or 0, replace(applied.sentence, gap=" "))
    cited = {applied.id: applied.sentence.citations for applied in edits if applied.sentence}
    corrected = [
        replace(sentence, citations=cited.get(sentence.edit, sentence.citations))
        for sentence in apply_answer.apply_edits(written, edits)
    ]
    return _Pair(prompt, _reply(corrected, sources), _reply(written, sources))


def _reply(sentences: Sequence[Sentence], sources: Sequence[Source]) -> str:
    numbers = {passage.id: number for number, source in enumerate(sources, 1) for passage in source.passages}
    text = ""
    for said in once_each(Record(sentences=tuple(sentences))):
        sentence = said.sentence
        marks = "".join(dict.fromkeys(f"[{numbers[c.passage]}]" for c in sentence.citations if c.passage in numbers))
        text += f"{sentence.gap or ' '}{sentence.text} {marks}".rstrip()
    return text.strip()
