"""A collection that simulated users teach, and its scores on the test questions."""

import random
import time
from collections.abc import Callable, Sequence
from statistics import fmean

from django.contrib.auth.models import User

from benchmarks.simulated import Simulated, best_by_source
from feedback import digest, upkeep
from feedback.models import Memory, Release, Topic, Training
from feedback.training import job, schedule
from feedback.training.recipe import Options
from search.edits.vocabulary import Label
from search.evaluation.beir import Query
from search.evaluation.experiment import paired_interval, ranking_scores
from search.models import Collection

Judge = Callable[[bool], bool]  # from whether a document is relevant to whether it is labelled so

LABELLED = 10


def fallible(missed: float = 0.10, wrong: float = 0.02, seed: int = 1) -> Judge:
    chance = random.Random(seed)
    return lambda relevant: chance.random() < (1 - missed if relevant else wrong)


class Study:
    def __init__(self, collection: Collection, train: Sequence[Query], test: Sequence[Query]) -> None:
        self.collection, self.train, self.test = collection, train, test
        self.reset()
        self.before = self.served()

    def reset(self) -> None:
        self.approved: set[str] = set()
        for model in (Training, Release, Topic, Memory):
            model.objects.filter(collection=self.collection).delete()
        self.collection.runs.only("pk").delete()

    def member(self, name: str) -> User:
        user = User.objects.get_or_create(username=f"simulated-{name}", defaults={"password": "!"})[0]
        self.collection.memberships.get_or_create(user=user)
        return user

    def label(self, user: User, query: Query, judge: Judge) -> None:
        """The best passage of each of the top ten documents."""
        hands = Simulated(user, self.collection, learn=True)
        run = hands.ask(query.text)
        shown = list(best_by_source(run).items())[:LABELLED]
        liked = {source: judge(query.grades.get(source, 0) > 0) for source, _ in shown}
        self.approved |= {source for source in liked if liked[source]}
        if shown:
            hands.edit(run, *(Label(passage=passage.id, grade=2 * liked[source]) for source, passage in shown))

    def settle(self) -> None:
        while upkeep.due().filter(collection=self.collection).exists():
            if not digest.digest(self.collection.pk):
                time.sleep(0.2)

    def night(self, options: Options) -> Training:
        training = schedule.ask_for(self.collection.pk, options, wake=False)
        while schedule.due().filter(pk=training.pk).exists():
            if not job.work(self.collection.pk):
                time.sleep(1)
        return Training.objects.get(pk=training.pk)

    def served(self) -> list[float]:
        self.settle()
        reader = Simulated(self.member("reader"), self.collection)
        return self.scored([list(best_by_source(reader.ask(query.text))) for query in self.test])

    def scored(self, rankings: Sequence[list[str]]) -> list[float]:
        return ranking_scores(self.test, dict(zip((query.id for query in self.test), rankings, strict=True)))["nDCG@10"]

    def row(self, name: str, scores: Sequence[float], against: Sequence[float] | None = None) -> str:
        """Markdown: the score, its gain, and the gain on questions none of whose documents was ever approved."""
        against = against or self.before
        unseen = [at for at, query in enumerate(self.test) if self.approved.isdisjoint(query.grades)]
        apart = _gain([scores[at] for at in unseen], [against[at] for at in unseen]) if unseen else ""
        return f"| {name} | {fmean(scores):.3f} | {_gain(scores, against)} | {apart}, {len(unseen)} questions |"


def _gain(scores: Sequence[float], against: Sequence[float]) -> str:
    return "{:+.3f} ({:+.3f} to {:+.3f})".format(fmean(scores) - fmean(against), *paired_interval(scores, against))
