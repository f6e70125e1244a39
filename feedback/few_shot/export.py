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
from search.core.passage import Passage
from search.core.plan import Plan
from search.core.question import Question
from search.core.record import AppliedEdit
from search.inference.chat.model import Prompt
from search.models import Collection, Run
from search.pipeline.answer.llm.prompts import answer_prompt
from search.pipeline.edits import apply_answer
from search.pipeline.edits.apply_plan import apply_edits
from search.pipeline.plan.llm import plan_prompt, plan_reply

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
    """One for each member, question and stage: the latest version, with only the edits that still stand."""
    remedies = Correction.objects.filter(collection=collection, user__isnull=False)
    trusted = trust.current(collection, set(remedies.values_list("user", flat=True)))
    remedies = remedies.filter(user__in=[user for user in trusted if trusted[user] >= trust.MEMBER])
    latest = remedies.values("user", "event__family", "event__stage").annotate(last=Max("pk")).values("last")
    for remedy in remedies.filter(pk__in=latest).select_related("event__run").order_by("pk").iterator(100):
        event, run = remedy.event, remedy.event.run
        standing = remedies.filter(user=remedy.user_id, event__family=event.family, event__stage=event.stage)
        ids = set(standing.values_list("event__edit", flat=True))
        edits = [each for each in run.record.edits if each.id in ids]
        pair = (_planned if event.stage == "plan" else _answered)(run, edits) if edits else None
        if pair and pair.good and pair.bad and pair.good != pair.bad:
            prompt = [{"role": "system", "content": pair.prompt.system}, {"role": "user", "content": pair.prompt.user}]
            yield FORMATS[kind](prompt, *([{"role": "assistant", "content": text}] for text in (pair.good, pair.bad)))


def _planned(run: Run, edits: Sequence[AppliedEdit]) -> _Pair | None:
    """A follow-up is left out: its prompt would hold earlier questions, which are in no log."""
    assert run.record.unedited
    first = run.record.unedited.plan
    if first.standalone != run.question:
        return None
    plans = apply_edits(first, edits, run.question), first
    good, bad = (plan_reply(plan.standalone, [*map(plan.query, plan.subqueries)], plan.summary) for plan in plans)
    return _Pair(plan_prompt(Question(run.question), _CONTEXT), good, bad)


def _answered(run: Run, edits: Sequence[AppliedEdit]) -> _Pair | None:
    record = run.record
    if not (record.plan and record.kept):
        return None
    plan = Plan.of(record.plan.standalone, [record.plan.standalone], record.plan.summary)
    passages = [item.passage for item in record.kept]
    prompt, sources = answer_prompt(Question(run.question, style=run.style), plan, passages, _CONTEXT)
    written = list(record.sentences if record.written is None else record.written)
    for each in edits:  # a flagged sentence was left out when the answer was written anew
        if each.sentence and all(sentence.text != each.sentence.text for sentence in written):
            written.insert(each.position or 0, replace(each.sentence, gap=" "))
    cited = {each.id: each.sentence.citations for each in edits if each.sentence}
    mended = [
        replace(each, citations=cited.get(each.edit, each.citations))
        for each in apply_answer.apply_edits(written, edits)
    ]
    return _Pair(prompt, _reply(mended, sources), _reply(written, sources))


def _reply(sentences: Sequence[Sentence], sources: Sequence[Passage]) -> str:
    numbers = {passage.id: number for number, passage in enumerate(sources, 1)}
    text = ""
    for each in sentences:
        marks = "".join(dict.fromkeys(f"[{numbers[c.passage]}]" for c in each.citations if c.passage in numbers))
        text += f"{each.gap or ' '}{each.text} {marks}".rstrip()
    return text.strip()
