"""How `search`, which knows nothing of this app, reaches it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.apps import AppConfig
from django.apps.registry import Apps
from django.db.models.signals import post_migrate, pre_delete

from feedback import actions, memory_queue
from feedback.few_shot.examples import FewShotAnswerer, FewShotPlanner
from feedback.log import erasing
from feedback.models import Event, Release
from feedback.releases import serving
from feedback.releases.interleaving import Interleaved
from feedback.store import authoring, starters, using
from feedback.training import schedule
from search import plugins, races, signals
from search.inference.store import REVISED
from search.models import Collection, Index, Run
from search.pipeline.registry import Methods
from search.pipeline.resources import Resources
from search.pipeline.runner import Pipeline


class Learning(plugins.Learning):
    def pipeline(self, run: Run, index: Index, methods: Methods, resources: Resources) -> Pipeline:
        if (live := serving.live(index)) and methods.answerer == "local" and resources.generator:
            resources = replace(resources, generator=serving.adapted(resources.generator, live.recipe, run.hidden))
        stock = methods.pipeline(resources)
        finder = methods.finder(serving.taught(run, index, resources, live))
        planner = FewShotPlanner(stock.planner, run, reads_examples=stock.planner is not stock.plain_planner)
        taught = replace(stock, planner=planner, finder=finder, release=serving.name(index, live))
        if stock.writer:
            taught = replace(taught, answerer=FewShotAnswerer(stock.answerer, run))
        # Only a search that can leave a member's feedback takes part in a trial.
        on_trial = Release.objects.filter(parent=live, state=Release.State.TRIAL)
        if live and run.learn and run.user_id and not run.parent_id and (rival := on_trial.first()):
            mixed = Interleaved(finder, methods.finder(serving.taught(run, index, resources, rival)), run, rival)
            taught = replace(taught, finder=mixed, release=f"{taught.release}+r{rival.number}")
        return taught

    def encoder(self, collection: Collection, encoder: str, reranker: str) -> str:
        names = (encoder, encoder + REVISED)
        release = serving.chosen(collection.pk).filter(base_encoder__in=names, base_reranker=reranker).first()
        return release.encoder if release else encoder

    def pending(self, collection: Collection) -> int:
        return sum(due.filter(collection=collection).count() for due in (schedule.due(), memory_queue.due()))


def connect() -> None:
    plugins.install(Learning())
    signals.run_ended.connect(_run_ended)
    signals.documents_deleted.connect(_documents_deleted)
    signals.runs_deleted.connect(_runs_deleted)
    signals.passages_replaced.connect(_passages_replaced)
    post_migrate.connect(_migrated)
    pre_delete.connect(_collection_deleted, Collection)


def _migrated(app_config: AppConfig, apps: Apps | None = None, **_: Any) -> None:
    """`apps` has the models as they now are, which after a step backwards may be without templates."""
    if app_config.name == "feedback" and (apps is None or "patternkey" in apps.all_models["feedback"]):
        starters.install()


def _run_ended(run: Run, **_: Any) -> None:
    with races.suppressed():
        actions.observe(run)
        using.observe(run)


def _documents_deleted(collection_id: int, ids: Sequence[int], veiled: set[UUID], **_: Any) -> None:
    erasing.blank(collection_id, ids)
    erasing.blank_events(Event.objects.filter(family__in=veiled, stage__in=["plan", "answer"], blanked=False))
    authoring.forget(ids)


def _collection_deleted(instance: Collection, **_: Any) -> None:
    authoring.forget_collection(instance.pk)


def _runs_deleted(collection_id: int, **_: Any) -> None:
    erasing.tidy(collection_id)


def _passages_replaced(collection_id: int, **_: Any) -> None:
    memory_queue.mark_stale(collection_id)
