"""How often blame names the stage in which a fault was planted.

The simulated user is not told the stage. It knows the right answer and its document, tries things that lead nowhere,
mends what it sees to be wrong, and polishes the answer afterwards.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from unittest.mock import patch

from agents.simulation.actions import SimulatedClient
from feedback.debug import missing, versions
from search.core import edits as v
from search.core.answer import Sentence
from search.core.evidence import Candidate, Evidence
from search.core.plan import Plan
from search.core.protocols import Answerer
from search.core.question import Filters, Flag, Question
from search.evaluation.beir import Query
from search.evaluation.experiment import holds_answer
from search.models import Collection, Index, Run
from search.pipeline.edits import apply_plan
from search.pipeline.evidence import EvidenceStage
from search.pipeline.multihop.bridging import RuleChain
from search.pipeline.retrieve.retrievers import HybridRetriever, Retriever
from search.pipeline.runner import Pipeline
from search.runs import assembly

_MOST_MENDS = 3
_BURIED = 3


@dataclass(frozen=True)
class _Misreading:
    """Plans another question."""

    other: str

    def plan(self, question: Question) -> Plan:
        return Plan.from_texts(self.other, [self.other])


@dataclass(frozen=True)
class _Burying:
    """Gives the best few the lowest score."""

    sound: Retriever

    def retrieve(self, query: str, filters: Filters, count: int, also: Sequence[int] = ()) -> list[Candidate]:
        found = self.sound.retrieve(query, filters, count, also)
        return found[_BURIED:] + [replace(item, features=found[-1].features) for item in found[:_BURIED]]


@dataclass(frozen=True)
class _Rambling:
    """Says anything but the best sentences."""

    sound: Answerer

    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Any]:
        best = (each for each in self.sound.answer(question, plan, evidence) if isinstance(each, Sentence))
        flags = (*question.flags, *(Flag(each.text, "") for each in best))
        return self.sound.answer(replace(question, flags=flags), plan, [replace(e, raised=True) for e in evidence])


def measure(collection: Collection, queries: Sequence[Query]) -> dict[str, Any]:
    """Counts the questions that are answered rightly without the fault, wrongly with it, and rightly once mended."""
    user, chance = SimulatedClient(collection.owner, collection), random.Random(0)
    named: dict[str, Counter[str]] = {stage: Counter() for stage in v.STAGES}
    for at, query in enumerate(queries):
        stage, other = v.STAGES[at % 3], queries[at - 1].text
        if not holds_answer(user.ask(query.text).record, query.answers):
            continue
        with patch("search.runs.execution.build_pipeline", _faulty(stage, other)):
            run = user.ask(query.text)
            if holds_answer(run.record, query.answers):
                continue
            run = _mended(user, run, query, chance)
        if holds_answer(run.record, query.answers):
            named[stage][versions.stage_at_fault(run) or "none"] += 1
    total = sum(each.total() for each in named.values())
    right = sum(each[stage] for stage, each in named.items())
    return {"mended": total, "blamed rightly": round(right / total, 3), "planted, then blamed": named}


def _faulty(stage: v.Stage, other: str) -> Any:
    def assemble(run: Run, index: Index, preview: bool) -> Pipeline:
        sound = assembly.build_pipeline(run, index, preview)
        if stage == "plan":
            return replace(sound, planner=_Misreading(other))
        if stage == "evidence":
            resources = assembly.resources(index)
            return replace(
                sound,
                evidence_stage=EvidenceStage(resources, _Burying(HybridRetriever(resources)), RuleChain(resources)),
            )
        rambling = _Rambling(sound.answerer)
        return replace(sound, answerer=rambling, plain_answerer=rambling)

    return assemble


def _mended(user: SimulatedClient, run: Run, query: Query, chance: random.Random) -> Run:
    for _ in range(chance.randint(0, 2)):
        run = _fiddled(user, run, query, chance)
    for _ in range(_MOST_MENDS):
        if not holds_answer(run.record, query.answers) and (edits := _mend(run, query)):
            run = user.edit(run, *edits)
    for _ in range(chance.randint(0, 2)):
        run = _fiddled(user, run, query, chance)
    return run


def _mend(run: Run, query: Query) -> Sequence[v.Edit]:
    """The first thing that looks wrong, reading the page from the top."""
    record = run.record
    assert record.plan
    if all(step.text != run.question for step in record.plan.subqueries):
        return apply_plan.as_typed(record.plan, run.question)
    if not any(query.grades.get(item.passage.source) and query.answers[0] in item.passage.text for item in record.kept):
        traces = missing.trace(run, f"{query.answers[0]} {query.text}")
        return [v.Pin(passage=t.passage.id) for t in traces if query.answers[0] in t.passage.text][:1]
    text = f"The answer is {query.answers[0]}."
    return [v.RewriteSentence(sentence=each.id, text=text) for each in record.sentences[:1]]


def _fiddled(user: SimulatedClient, run: Run, query: Query, chance: random.Random) -> Run:
    """One edit in any stage, which may or may not change the answer."""
    record, words = run.record, run.question.split()
    junk = [item.passage.id for item in record.evidence or () if not query.grades.get(item.passage.source)]
    idle = [each for each in record.sentences if query.answers[0] not in each.text]
    edits: list[v.Edit] = [
        v.AddSubquery(text=chance.choice(words)),
        v.Restyle(format="bullets"),
        v.Rate(value=-1),
        *(v.Label(passage=pk, grade=0) for pk in junk[:1]),
        *(v.Exclude(passage=pk) for pk in junk[1:2]),
        *(v.FlagSentence(sentence=each.id) for each in idle[:1]),
        *(v.RewriteSentence(sentence=each.id, text=f"Note that {each.text}"[:1000]) for each in idle[-1:]),
    ]
    with suppress(v.Refused):
        return user.edit(run, chance.choice(edits))
    return run
