"""Plan state: a plan and its searches, as the evidence stage works through them."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Protocol

from search import limits
from search.core.corpus import Corpus
from search.core.evidence import Evidence, Search
from search.core.glossary import NO_GLOSSARY, Glossary
from search.core.plan import Finding, Plan, StepKind, Subquery
from search.core.question import Question
from search.messages import Message
from search.pipeline import titles


@dataclass
class PlanState:
    question: Question
    plan: Plan
    corpus: Corpus
    seek: Callable[[str, Subquery], Search]
    known: dict[str, Search]  # by query: those of this run, and of the version before it
    dismissed: Set[int]  # passages that the user wants nothing from
    glossary: Glossary = NO_GLOSSARY
    notices: list[Message] = field(default_factory=list)
    borrowed: set[int] = field(default_factory=set)  # documents whose words may be in the steps' own text

    def __getitem__(self, step: str) -> Subquery:
        return next(subquery for subquery in self.plan.subqueries if subquery.id == step)

    @property
    def first(self) -> str:
        return self.plan.subqueries[0].id

    @property
    def room(self) -> int:
        return limits.SUBQUERIES - len(self.plan.subqueries)

    def in_order(self) -> Iterator[str]:
        """Each step after those that it refers to. A circle of references is broken at its first step."""
        left = list(self.plan.subqueries)
        while left:
            step = next(
                (other for other in left if not {n.id for n in self.plan.needs(other)} & {o.id for o in left}), left[0]
            )
            left.remove(step)
            yield step.id

    def query(self, step: str) -> str:
        return self.plan.query(self[step])

    def search(self, step: str) -> Search:
        query = self.query(step)
        if query not in self.known:
            words = " ".join(f"{self.plan.filled(self[step], '')} {self[step].answer}".split())
            self.known[query] = replace(self.seek(words or query, self[step]), query=query)
        return self.known[query]

    def evidence(self, step: str, by_title: bool = False) -> list[Evidence]:
        """Best first."""
        search = self.search(step)
        passages = {passage.id: passage for passage in self.corpus.passages([hit.passage for hit in search.hits])}
        ranked = [
            Evidence(
                passages[hit.passage],
                hit.score,
                features=hit.features,
                subqueries=(step,),
                contributions=hit.contributions,
            )
            for hit in search.hits
            if hit.passage in passages
        ]
        favours = search.below is None and (by_title or self.plan.is_chain)
        return (
            titles.favoured(self.corpus, self.glossary.for_evidence(search.query, ranked), ranked)
            if favours
            else ranked
        )

    def usable(self, step: str) -> list[Evidence]:
        """What an answer to the step may be read from."""
        return [item for item in self.evidence(step, by_title=True) if item.passage.id not in self.dismissed]

    def add(self, text: str, kind: StepKind) -> str:
        step = Subquery(f"q{max(other.number for other in self.plan.subqueries) + 1}", text, kind=kind)
        self._keep([*self.plan.subqueries, step])
        return step.id

    def drop(self, *steps: str) -> None:
        self._keep([other for other in self.plan.subqueries if other.id not in steps])

    def settle(self, step: str, finding: Finding | None) -> None:
        self._keep([replace(other, found=finding) if other.id == step else other for other in self.plan.subqueries])

    def forget_if_stale(self, step: str) -> None:
        """An answer stands while its step searches as before, and its passage is still wanted."""
        if finding := self[step].found:
            same = finding.query == self.query(step) and finding.query in self.known
            if not same or finding.passage in self.dismissed:
                self.settle(step, None)

    def _keep(self, steps: Sequence[Subquery]) -> None:
        self.plan = replace(self.plan, subqueries=tuple(steps))


class Chain(Protocol):
    """Each method yields whenever the plan has something new to show."""

    def walk(self, state: PlanState) -> Iterator[None]:
        """Search for each step of the plan, with the answers that it needs."""

    def expand(self, state: PlanState) -> Iterator[None]:
        """Add the steps that the first search's evidence calls for."""
