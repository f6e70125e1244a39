"""Simulated users: a position-biased click model with label noise. Its figures are assumed, not measured."""

import datetime
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from agents.models import Proposal
from agents.simulation.actions import SimulatedClient, best_by_source
from search.core.edits import Label, Rate
from search.core.passage import Passage
from search.evaluation.beir import Query
from search.models import Run

PUBLISHERS = ("archive", "gazette", "institute", "journal", "wiki")
FIRST_DAY, DAYS = datetime.date(2010, 1, 1), 5_000
LOOKED_AT = 10  # documents

_OPENS = {True: 0.9, False: 0.1}  # a passage that they see, and would like or not. They see place n with chance 1/n
_READS = {True: 40, False: 8}  # seconds, the medians of log-normal times
_SPREAD = 0.9
_COPIES = {True: 0.3, False: 0.03}


@dataclass(frozen=True)
class ClickModel:
    debugs: float  # the share of their searches in which they grade the top ten
    clicks: bool = True
    missed: float = 0.10  # the share of relevant documents that they dislike
    wrong: float = 0.02  # and of the others that they like
    complains: float = 0  # the share of wrong answers that they give a thumbs-down
    answers: float = 0.8  # the share of their agent's questions that they answer


KINDS = {
    "debugger": ClickModel(1),
    "clicker": ClickModel(0),
    "helpdesk": ClickModel(0, complains=0.5),
    "silent": ClickModel(0, clicks=False, answers=0),
    "careless": ClickModel(0.5, missed=0.35, wrong=0.2),
    "hostile": ClickModel(1, missed=1, wrong=1),
}


@dataclass(frozen=True)
class Preference:
    trusted: str
    avoided: str
    recency: int  # 1 for the newer, -1 for the older, 0 for neither

    @classmethod
    def sample(cls, rng: random.Random) -> "Preference":
        trusted, avoided = rng.sample(PUBLISHERS, 2)
        return cls(trusted, avoided, rng.choice((-1, 0, 1)))

    def reversed(self) -> "Preference":
        return replace(self, trusted=self.avoided, avoided=self.trusted, recency=-self.recency)

    def log_odds(self, passage: Passage) -> float:
        publisher = passage.source.partition("/")[0]
        newness = (passage.date - FIRST_DAY).days / DAYS - 0.5 if passage.date else 0
        return {self.trusted: 3, self.avoided: -5}.get(publisher, 0) + 3 * self.recency * newness


@dataclass
class SimulatedUser:
    client: SimulatedClient
    kind: ClickModel
    seed: str
    taste: Preference | None = None

    def likes(self, query: Query, passage: Passage) -> bool:
        """Always the same for one question and document."""
        chance = 1 - self.kind.missed if query.grades.get(passage.source, 0) > 0 else self.kind.wrong
        if self.taste:
            odds = math.exp(self.taste.log_odds(passage))
            chance = chance * odds / (chance * odds + 1 - chance)
        return self._rng(query, "likes", passage.source).random() < chance

    def debugs(self, query: Query) -> bool:
        return self._rng(query, "debugs").random() < self.kind.debugs

    def search(self, query: Query, pause: Callable[[], None] = lambda: None) -> Run:
        """`pause` comes when the answer is there, before they have done anything."""
        run = self.client.ask(query.text)
        pause()
        shown = list(best_by_source(run).values())[:LOOKED_AT]
        for passage, seconds in self.reads(query, shown).items():
            self.client.read(run, passage, seconds)
        if self.copies(query, run):
            self.client.copy(run)
        if shown and self.debugs(query):
            self.client.edit(
                run, *(Label(passage=document.id, grade=2 if self.likes(query, document) else 0) for document in shown)
            )
        elif self._complains(query, run):
            self.client.edit(run, Rate(value=-1))
        return run

    def answer_agent(self, query: Query, run: Run) -> None:
        asked = Proposal.objects.filter(review__run=run, asks=True, agreed=None).first()
        if asked and self._rng(query, "answers").random() < self.kind.answers:
            (label,) = asked.edits
            assert isinstance(label, Label)
            passage = next(item.passage for item in run.record.evidence or () if item.passage.id == label.passage)
            self.client.edit(run, Label(passage=passage.id, grade=2 if self.likes(query, passage) else 0))

    def _complains(self, query: Query, run: Run) -> bool:
        is_wrong = not any(self.likes(query, passage) for passage in run.record.cited[:1])
        return is_wrong and self._rng(query, "complains").random() < self.kind.complains

    def reads(self, query: Query, shown: list[Passage]) -> dict[int, int]:
        """Seconds, by passage."""
        read = {}
        for place, passage in enumerate(shown if self.kind.clicks else (), 1):
            rng, liked = self._rng(query, "opens", passage.source), self.likes(query, passage)
            if rng.random() < _OPENS[liked] / place:
                read[passage.id] = round(rng.lognormvariate(math.log(_READS[liked]), _SPREAD))
        return read

    def copies(self, query: Query, run: Run) -> bool:
        cited = run.record.cited if self.kind.clicks else []
        return bool(cited) and self._rng(query, "copies").random() < _COPIES[self.likes(query, cited[0])]

    def _rng(self, query: Query, *about: str) -> random.Random:
        """Seeded by the occasion, so that the arms of a comparison differ in nothing but their feedback."""
        return random.Random(repr((self.seed, query.id, about)))
