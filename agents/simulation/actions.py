"""A simulated user's client: it calls the same actions as the API's routes."""

from dataclasses import dataclass, field

from django.contrib.auth.models import User

from feedback import actions as feedback
from feedback.models import Signal
from search.core import edits as v
from search.core.passage import Passage
from search.models import Collection, Run
from search.runs import actions as runs
from search.runs import execution

LISTED = 20


@dataclass(frozen=True)
class SimulatedClient:
    user: User
    collection: Collection
    learn: bool = False
    actions: list[str] = field(default_factory=list)  # each deliberate one, by its kind. Reading is none

    def ask(self, question: str, limit: int = LISTED) -> Run:
        run = runs.ask(runs.Asker(self.user), self.collection, question, limit=limit, learn=self.learn)
        execution.execute(run)
        return run

    def edit(self, run: Run, *edits: v.Edit) -> Run:
        child, fresh = feedback.correct(runs.Asker(self.user), run, edits)
        self.actions.extend(edit.op for edit in edits)
        if fresh:
            execution.execute(child)
        return child

    def read(self, run: Run, passage: int, seconds: int) -> None:
        feedback.signal(runs.Asker(self.user), run, Signal.OPEN_CITATION, passage)
        feedback.signal(runs.Asker(self.user), run, Signal.DWELL, passage, seconds=seconds)

    def copy(self, run: Run) -> None:
        feedback.signal(runs.Asker(self.user), run, Signal.COPY)


def best_by_source(run: Run) -> dict[str, Passage]:
    best: dict[str, Passage] = {}
    for item in run.record.evidence or ():
        best.setdefault(item.passage.source, item.passage)
    return best
