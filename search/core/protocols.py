"""What a method of each stage implements."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from search.core.answer import Draft, Prompted, Restart, Sentence
from search.core.evidence import Evidence
from search.core.plan import Plan
from search.core.question import Question
from search.core.record import Record
from search.messages import Message


class Planner(Protocol):
    def plan(self, question: Question) -> Plan:
        """Raises `Problem` if it cannot; the run then falls back to the model-free planner, with a notice."""


class EvidenceFinder(Protocol):
    def steps(self, question: Question, record: Record, earlier: Record | None = None) -> Iterator[Record]:
        """The record as its plan grows and is answered, and last with its evidence."""


class RecordUpdate(Protocol):
    """An answerer's own output, which says for itself what it adds to the record. It outlasts a `Restart`."""

    def apply(self, record: Record, question: Question) -> Record: ...


Output = Sentence | Draft | Restart | Prompted | Message | RecordUpdate


class Answerer(Protocol):
    def answer(self, question: Question, plan: Plan, evidence: Sequence[Evidence]) -> Iterator[Output]:
        """Stream an answer from the kept evidence, best first. A `Message` is a notice for the reader.

        To yield no sentence is to abstain. After a `Problem`, the run drops what was yielded and falls back to the
        extractive answerer, with the problem as a notice.
        """
