"""The plan stage's output: subqueries, which may depend on one another's answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from search.core.conversation import context_of
from search.core.fixes import AppliedFix

# Why the evidence stage added a step: one side of a comparison, a hop through a name, a node of a language model's
# chain, a rewording after weak evidence, or a look-up for a sentence that the model was unsure of.
StepKind = Literal["", "side", "bridge", "node", "rewrite", "lookup"]
Check = Literal["read", "verified", "corrected", "completed", "unconfirmed"]

_MARK = re.compile(r"#([0-9]+)")


@dataclass(frozen=True)
class Finding:
    """The answer that a step got. Only one that is `unconfirmed`, a language model's guess, has no passage."""

    text: str
    query: str  # that it answers
    check: Check = "read"
    passage: int = 0
    document: int = 0
    quote: str = ""
    guess: str = ""  # what the model had said, if it was corrected


@dataclass(frozen=True)
class Subquery:
    id: str
    text: str
    answer: str = ""  # the user's own
    kind: StepKind = ""
    found: Finding | None = None

    @property
    def result(self) -> str:
        return self.answer or (self.found.text if self.found else "")

    @property
    def number(self) -> int:
        return int(self.id[1:])


@dataclass(frozen=True)
class Plan:
    standalone: str  # the question, with whatever it borrows from earlier turns
    subqueries: tuple[Subquery, ...]
    summary: bool = False  # the question asks for an overview of a document, not for a fact
    edited: bool = False
    more: bool = False  # the question only asks for more on the last one, which `standalone` repeats
    fix: AppliedFix | None = None  # the earlier correction that it comes from

    @classmethod
    def from_texts(cls, standalone: str, texts: Sequence[str], summary: bool = False) -> "Plan":
        subqueries = (Subquery(f"q{number}", text) for number, text in enumerate(dict.fromkeys(texts), 1))
        return cls(standalone, tuple(subqueries), summary)

    @property
    def context(self) -> str:
        """The earlier questions, if it is a follow-up that no language model has rewritten."""
        return context_of(self.standalone)

    def query(self, subquery: Subquery) -> str:
        """What is searched for. `#1` stands for the answer to q1; a subquery's own answer helps to find its source."""
        return f"{self.filled(subquery)} {subquery.answer}".strip()

    def filled(self, subquery: Subquery, blank: str | None = None) -> str:
        """Its text with the answers that it refers to. `blank` stands in for those that are not known."""
        results = {str(step.number): step.result or blank for step in self.needs(subquery)}
        return _MARK.sub(lambda mark: mark[0] if (said := results.get(mark[1])) is None else said, subquery.text)

    def needs(self, subquery: Subquery) -> list[Subquery]:
        """The steps whose answers it refers to."""
        return [step for step in self.subqueries if str(step.number) in self.marks(subquery) and step.id != subquery.id]

    def marks(self, subquery: Subquery) -> set[str]:
        """A “#1” that the question itself has is just text, unless someone has given that step's answer."""
        answered = {str(step.number) for step in self.subqueries if step.answer and subquery.text != self.standalone}
        return set(_MARK.findall(subquery.text)) - (set(_MARK.findall(self.standalone)) - answered)

    @property
    def is_chain(self) -> bool:
        return any(step.kind == "side" or self.needs(step) for step in self.subqueries)

    @property
    def bare(self) -> "Plan":
        """Without what the documents answered, so that it holds none of their words and is never out of date."""
        return replace(self, subqueries=tuple(replace(step, found=None) for step in self.subqueries))
