"""A collection that simulated users teach, and its scores on the test questions."""

import random
from collections.abc import Callable, Sequence
from statistics import fmean

from agents.simulation.actions import SimulatedClient, best_by_source
from agents.simulation.world import World
from search.core.edits import Label
from search.evaluation.beir import Query
from search.evaluation.experiment import ranking_scores
from search.evaluation.stats import paired_interval
from search.models import Collection

Judge = Callable[[bool], bool]  # from whether a document is relevant to whether it is labelled so

LABELLED = 10


def fallible(missed: float = 0.10, wrong: float = 0.02) -> Judge:
    chance = random.Random(1)
    return lambda relevant: chance.random() < (1 - missed if relevant else wrong)


class Study(World):
    def __init__(self, collection: Collection, train: Sequence[Query], test: Sequence[Query]) -> None:
        super().__init__(collection)
        self.train, self.test = train, test
        self.before = self.tested()

    def reset(self) -> None:
        self.approved: set[str] = set()
        super().reset()

    def label(self, hands: SimulatedClient, query: Query, judge: Judge) -> None:
        """The best passage of each of the top ten documents."""
        run = hands.ask(query.text)
        shown = list(best_by_source(run).items())[:LABELLED]
        liked = {source: judge(query.grades.get(source, 0) > 0) for source, _ in shown}
        self.approved |= {source for source in liked if liked[source]}
        if shown:
            hands.edit(run, *(Label(passage=passage.id, grade=2 * liked[source]) for source, passage in shown))

    @property
    def owner(self) -> SimulatedClient:
        return SimulatedClient(self.collection.owner, self.collection, learn=True)

    def tested(self) -> list[float]:
        return self.served(self.test)

    def scored(self, rankings: Sequence[list[str]]) -> list[float]:
        return ranking_scores(self.test, dict(zip((query.id for query in self.test), rankings, strict=True)))["nDCG@10"]

    def row(self, name: str, scores: Sequence[float], against: Sequence[float] | None = None) -> str:
        """Markdown: the score, its gain, and the gain on questions none of whose documents was ever approved."""
        against = against or self.before
        unseen = [at for at, query in enumerate(self.test) if self.approved.isdisjoint(query.grades)]
        apart = gain([scores[at] for at in unseen], [against[at] for at in unseen]) if unseen else ""
        return f"| {name} | {fmean(scores):.3f} | {gain(scores, against)} | {apart}, {len(unseen)} questions |"


def gain(scores: Sequence[float], against: Sequence[float]) -> str:
    return "{:+.3f} ({:+.3f} to {:+.3f})".format(fmean(scores) - fmean(against), *paired_interval(scores, against))
