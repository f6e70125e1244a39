"""A scratch collection with its simulated members. The jobs that a worker would do are done here, in turn."""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.utils.text import slugify

from agents.models import Agent, Baseline
from agents.review import queue
from agents.simulation.actions import LISTED, SimulatedClient
from agents.simulation.material import Material
from feedback import memory_queue, refresh
from feedback.models import Fix, InboxItem, LoggedQuery, Memory, Release, Training, TrainingConfig
from feedback.schemas.release_config import Options
from feedback.training import job, schedule
from search.core.question import Question
from search.core.record import Record
from search.evaluation.beir import Query
from search.evaluation.experiment import ranking_scores
from search.ingest import intake
from search.management import scratch
from search.models import Collection, Run
from search.runs.assembly import build_pipeline

CHEAP = Options(("ranker", "nudge", "cut_off"))  # the parts that train in seconds
_WITHOUT_MODEL = {"planner": "rules", "answerer": "extractive"}


class World:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.reset()

    def reset(self) -> None:
        """Back to the documents alone."""
        collection = self.collection
        collection.runs.only("pk").delete()
        for model in (Training, Release, Fix, InboxItem, LoggedQuery, Memory, Baseline):
            model.objects.filter(collection=collection).delete()
        User.objects.filter(username__startswith=self._prefix, password="!").delete()

    def member(self, agent: bool = False, may_apply: bool = False) -> SimulatedClient:
        user = User.objects.create(username=self._prefix + secrets.token_hex(4), password="!")
        self.collection.memberships.create(user=user)
        Agent.objects.create(user=user, enabled=agent, may_apply=may_apply)
        return SimulatedClient(user, self.collection, learn=True)

    def review(self, over: bool = True) -> None:
        """As the worker would within seconds or, with `over`, once the searches have been read."""
        queue.hurry(self.collection.pk, queue.READING if over else queue.SOON)

    def settle(self) -> None:
        self.review()
        while memory_queue.due().filter(collection=self.collection).exists():
            if not refresh.refresh(self.collection.pk):
                time.sleep(0.2)

    def night(self, options: Options = CHEAP) -> Training:
        self.settle()
        training = schedule.ask_for(self.collection.pk, options, wake=False)
        while schedule.due().filter(pk=training.pk).exists():
            if not job.work(self.collection.pk):
                time.sleep(1)
        return Training.objects.get(pk=training.pk)

    def served(self, queries: Sequence[Query], user: User | None = None) -> list[float]:
        """nDCG@10 of what is listed for this user, or for someone who has given no feedback. Nothing is stored."""
        self.settle()
        index, rankings = self.collection.live_index(), {}
        assert index
        for query in queries:
            pipeline = build_pipeline(
                Run(collection=self.collection, user=user, visitor="" if user else "-", learn=False), index
            )
            question = Question(query.text, limit=LISTED)
            *_, planned = pipeline.plan(question, Record(), None)
            *_, retrieved = pipeline.evidence(question, planned, None)
            rankings[query.id] = list(dict.fromkeys(item.passage.source for item in retrieved.evidence or ()))
        return ranking_scores(queries, rankings)["nDCG@10"]

    @property
    def _prefix(self) -> str:
        return f"simulated-{self.collection.pk}-"


@contextmanager
def scratch_world(material: Material, keep: bool = False) -> Iterator[World]:
    """No language model is called in it. With `keep`, its documents stay indexed for the next simulation."""
    slug = f"simulated-{slugify(material.name)[:40]}-{material.tag}"
    jobs = (intake.from_record(document, material.name) for document in material.documents)
    with scratch.filled(slug, jobs, material.name, keep) as collection:
        Collection.objects.filter(pk=collection.pk).update(methods=_WITHOUT_MODEL)
        collection.refresh_from_db()
        TrainingConfig.objects.update_or_create(collection=collection, defaults={"nightly": False})
        world = World(collection)
        try:
            yield world
        finally:
            world.reset()
