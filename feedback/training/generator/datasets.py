"""Datasets for the generator's training: an answer beside the passages that the search finds for its question."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from feedback.training import tuning
from feedback.training.budget import Clock
from feedback.training.generator import info_rag
from feedback.training.generator.answers import Answered
from search.core.evidence import Evidence
from search.core.passage import Passage
from search.core.plan import Plan
from search.core.question import Question
from search.core.record import Record
from search.inference import store
from search.inference.generation import Reader
from search.messages import Problem
from search.messages import gettext_noop as _
from search.pipeline.experimental.local_answerer import Generator, priors, to_read
from search.pipeline.rank.linear import LinearRanker
from search.pipeline.registry import Methods
from search.pipeline.resources import Resources

Example = dict[str, Any]
Report = Callable[[float], None]

_TAUGHT_FROM = 8  # passages that the teacher reads for each answer
_JOINT_FROM = 4
_LISTED = 30
_REFINEMENTS = 1_000
_SEARCHING = 0.25  # of a training's time, at most


@dataclass(frozen=True)
class Trained:
    query_encoder: str = ""
    adapter: str = ""
    documents: frozenset[int] = frozenset()  # whose words the adapter has seen


@dataclass(frozen=True)
class GeneratorDatasets:
    methods: Methods
    generator: Generator
    resources: Resources  # with no memory of feedback, which would find the answers' passages for them
    encoder: str  # the stock one, from which every training starts

    def teach(self, answers: Sequence[Answered], seconds: float, report: Report) -> Trained:
        """No passage has a label. The whole search proposes them, so the encoder meets some that it would miss."""
        clock = Clock(seconds)
        retrieved = [(answer, self._retrieve(answer)[:_TAUGHT_FROM]) for answer in _in_time(answers, clock, report)]
        examples = [self._example(answer, listed, "rag_sequence") for answer, listed in retrieved if listed]
        rivals = self.resources.corpus.sample(tuning.RIVALS)
        return self._train("teach", self.methods.teacher, "rag_sequence", examples, rivals, clock.left, report)

    def adapt(self, answers: Sequence[Answered], seconds: float, report: Report) -> Trained:
        clock, method, reader = Clock(seconds), self.methods.tuning, self.methods.reader
        if method == "joint" and reader != "rag_token":
            reader = "rag_sequence"
        if method == "info_rag":
            examples = list(map(_refinement, info_rag.make_refinements(self.resources.corpus, _REFINEMENTS)))
        else:
            contexts = {"joint": self._joint_contexts, "retrobust": self._mixed_contexts}.get(method, self._read)
            retrieved = ((answer, contexts(answer, at)) for at, answer in enumerate(_in_time(answers, clock, report)))
            examples = [self._example(answer, read, reader) for answer, read in retrieved if read]
        return self._train("adapt", method, reader, examples, [], clock.left, report)

    def read(self, question: str) -> list[Evidence]:
        """What the generator would be given."""
        plan = Plan.from_texts(question, [question])
        return to_read(self.methods.evidence_stage(self.resources).find(Question(question), Record(plan)).kept)

    def _read(self, answer: Answered, _at: int) -> list[Evidence]:
        return self.read(answer.question)

    def _retrieve(self, answer: Answered) -> list[Evidence]:
        evidence_stage = self.methods.evidence_stage(self.resources)
        return LinearRanker().rank(
            evidence_stage.candidates(answer.question, Question(answer.question, "fast", _LISTED))
        )

    def _joint_contexts(self, answer: Answered, _at: int) -> list[Evidence]:
        return self._retrieve(answer)[:_JOINT_FROM]

    def _mixed_contexts(self, answer: Answered, at: int) -> list[Evidence]:
        """RetRobust (Yoran et al., 2024): top-ranked, low-ranked and random contexts in equal shares."""
        read, chance = self.read(answer.question), random.Random(answer.key)
        if at % 3 == 0:
            return read
        corpus = self.resources.corpus
        if at % 3 == 1:
            return self._retrieve(answer)[len(read) :][-len(read) :]
        anywhere = corpus.sample(200)
        drawn = chance.sample(anywhere, min(len(read), len(anywhere)))
        return [Evidence(passage, 0) for passage in corpus.passages(drawn)]

    def _example(self, answer: Answered, read: Sequence[Evidence], reader: Reader) -> Example:
        passages: list[Passage] = [item.passage for item in read]
        return asdict(answer) | {
            "passages": [passage.indexed for passage in passages],
            "priors": priors(read, reader),
            "ids": [passage.id for passage in passages],
            "documents": [*answer.documents, *(passage.document for passage in passages)],
        }

    def _train(
        self,
        kind: str,
        method: str,
        reader: Reader,
        examples: list[Example],
        rivals: list[int],
        seconds: float,
        report: Report,
    ) -> Trained:
        vectors = self.resources.corpus.vectors(list({*rivals, *(pk for example in examples for pk in example["ids"])}))
        rows = {pk: row for row, pk in enumerate(vectors)}
        examples = [
            example | {"rows": [rows[pk] for pk in example["ids"]]}
            for example in examples
            if rows.keys() >= {*example["ids"]}
        ]
        if not examples:
            raise Problem(_("No example is left to train on."))
        job = {"part": kind, "method": method, "reader": reader, "examples": examples, "seconds": max(1, seconds)}
        models, made = {"generator": self.generator.model, "model": self.encoder, "name": tuning.new_name()}, Trained()
        with tuning.run_child(job | models, report, vectors) as folder:
            if (folder / "exported").exists():
                store.keep(models["name"], folder / "exported")
                made = Trained(models["name"])
            if (folder / "adapter").exists():
                store.keep(name := tuning.new_name(), folder / "adapter")
                made = replace(made, adapter=name, documents=frozenset(pk for e in examples for pk in e["documents"]))
        return made


def run_test(sides: Sequence[GeneratorDatasets], items: Sequence[Example], seconds: float, report: Report) -> list[Any]:
    """A result, or None, for as many of the items as there is time for. See `finetune.generator_evaluation`."""
    adapters = {name: str(store.adapter(name)) for side in sides if (name := side.generator.adapter)}
    job = {"part": "examine", "generator": sides[0].generator.model, "adapters": adapters, "seconds": seconds}
    with tuning.run_child(job | {"examples": items}, report, {}) as folder:
        return list(json.loads((folder / "results.json").read_bytes()))


def _in_time(answers: Sequence[Answered], clock: Clock, report: Report) -> Iterator[Answered]:
    for answer in answers:
        report(0)
        yield answer
        if clock.spent > _SEARCHING * clock.seconds:
            return


def _refinement(made: info_rag.Refinement) -> Example:
    asked = {"question": f"How does this sentence go on? {made.prefix}", "good": made.target, "weight": 1.0}
    return asked | {"passages": [made.context], "priors": [0.0], "ids": [], "documents": [made.document]}
