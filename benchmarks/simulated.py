"""A simulated user's hands: the actions that the API's routes call."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.cache import cache

from feedback import actions as feedback
from search.edits import vocabulary as v
from search.models import Collection, Run
from search.pipeline.types import Passage
from search.runs import actions, execution

LISTED = 20


@dataclass(frozen=True)
class Simulated:
    user: User
    collection: Collection
    learn: bool = False

    def ask(self, question: str, limit: int = LISTED) -> Run:
        cache.clear()  # the rate limit is for people
        run = actions.ask(actions.Asker(self.user), self.collection, question, limit=limit, learn=self.learn)
        execution.carry_out(run)
        return run

    def edit(self, run: Run, *edits: v.Edit) -> Run:
        child, fresh = feedback.correct(actions.Asker(self.user), run, edits)
        if fresh:
            execution.carry_out(child)
        return child


def best_by_source(run: Run) -> dict[str, Passage]:
    best: dict[str, Passage] = {}
    for item in run.record.evidence or ():
        best.setdefault(item.passage.source, item.passage)
    return best
