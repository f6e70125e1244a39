"""How `search`, which knows nothing of this app, reaches it."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.apps import AppConfig
from django.apps.registry import Apps
from django.db.models.signals import post_migrate, pre_delete

from feedback import actions, memory_queue
from feedback.few_shot.examples import FewShotAnswerer, FewShotPlanner
from feedback.fixes import other_figures, saving, sources
from feedback.fixes import serving as fixes
from feedback.glossary.serving import load_glossaries, load_glossary
from feedback.log import erasing
from feedback.models import Event, Fix, Release
from feedback.releases import serving
from feedback.releases.interleaving import Interleaved
from feedback.store import authoring, starters, usage
from feedback.training import schedule
from search import deferred, plugins, races, signals
from search.core.glossary import Glossary
from search.inference.store import REVISED
from search.messages import Message
from search.models import Collection, Index, Run
from search.pipeline.evidence import EvidenceStage
from search.pipeline.experimental.local_answerer import LocalAnswerer
from search.pipeline.resources import Resources
from search.pipeline.runner import Pipeline
from search.runs import storing


class FeedbackPlugin(plugins.Plugin):
    def extend_resources(self, run: Run, index: Index, resources: Resources) -> Resources:
        return _taught(resources, load_glossary(run.collection_id), serving.live(index))

    def member_resources(self, members: Sequence[plugins.MemberContext]) -> list[Resources]:
        glossaries = load_glossaries([each.run.collection_id for each in members])
        served = zip(members, serving.live_of_each([each.index for each in members]), strict=True)
        return [_taught(each.resources, glossaries[each.run.collection_id], live) for each, live in served]

    def evidence_resources(self, members: Sequence[plugins.MemberContext]) -> list[Resources]:
        served = zip(members, serving.live_of_each([each.index for each in members]), strict=True)
        return [serving.trained_resources(each.run, each.index, each.resources, live) for each, live in served]

    def extend_pipeline(self, context: plugins.BuildContext, pipeline: Pipeline) -> Pipeline:
        """Serve the fixes, rank with the live release and the memory, and give the models few-shot examples."""
        run, index = context.run, context.index
        live = serving.live(index)

        def evidence_stage(release: Release | None) -> EvidenceStage:
            return context.methods.evidence_stage(serving.trained_resources(run, index, context.resources, release))

        planner = pipeline.planner
        if planner is not pipeline.plain_planner:
            planner = FewShotPlanner(planner, run)
        planner = fixes.CorrectedPlanner(planner, pipeline.plain_planner, run, index, context.resources)
        answerer = pipeline.answerer
        if pipeline.writer:
            answerer = FewShotAnswerer(answerer, run)
        elif live and isinstance(answerer, LocalAnswerer):
            answerer = replace(answerer, generator=serving.adapted(answerer.generator, live.config, run.hidden))
        stage, name = evidence_stage(live), serving.name(index, live)
        pipeline = replace(pipeline, planner=planner, evidence_stage=stage, answerer=answerer, release=name)
        if challenger := _challenger(run, live):
            if run.is_new:  # its part in the trial is noted as it searches
                storing.store(run)
            interleaved = Interleaved(stage, evidence_stage(challenger), run, challenger)
            return replace(pipeline, evidence_stage=interleaved, release=f"{name}+r{challenger.number}")
        return pipeline

    def trained_encoder(self, collection: Collection, encoder: str, reranker: str) -> str | None:
        names = (encoder, encoder + REVISED)
        release = serving.chosen(collection.pk).filter(base_encoder__in=names, base_reranker=reranker).first()
        return release.encoder if release else None

    def cautions(self, run: Run) -> list[Message]:
        return other_figures.notices(run)

    def pending(self, collection: Collection) -> int:
        return sum(due.filter(collection=collection).count() for due in (schedule.due(), memory_queue.due()))


def _taught(resources: Resources, glossary: Glossary, live: Release | None) -> Resources:
    answer_weights = live.config.answer_weights if live else resources.answer_weights
    return replace(resources, glossary=glossary, answer_weights=answer_weights)


def _challenger(run: Run, live: Release | None) -> Release | None:
    """The release on trial. Only a search that can leave a member's feedback takes part."""
    if not (live and run.learn and run.user_id) or run.parent_id:
        return None
    return serving.on_trial(live)


def connect() -> None:
    signals.run_ended.connect(_run_ended)
    signals.documents_deleted.connect(_documents_deleted)
    signals.runs_deleted.connect(_runs_deleted)
    signals.passages_replaced.connect(_passages_replaced)
    post_migrate.connect(_migrated)
    pre_delete.connect(_collection_deleted, Collection)
    pre_delete.connect(_fix_deleted, Fix)


def _migrated(app_config: AppConfig, apps: Apps | None = None, **_: Any) -> None:
    """`apps` has the models as they now are, which after a step backwards may be without templates."""
    if app_config.name == "feedback" and (apps is None or "patternvector" in apps.all_models["feedback"]):
        starters.install()


def _run_ended(run: Run, **_: Any) -> None:
    with races.suppressed():
        if run.status == Run.Status.FAILED:
            actions.withdraw_failed(run)
            return
        actions.observe(run)
        deferred.after_reply(lambda: fixes.count_served(run))
        if not run.origin_id:  # a template is applied to the federated run
            usage.observe(run)


def _documents_deleted(
    collection_id: int, ids: Sequence[int], restricted: Set[int], redacted_families: set[UUID], **_: Any
) -> None:
    memory_queue.mark_stale(collection_id)
    sources.forget(collection_id, ids, restricted)
    erasing.blank(collection_id, ids)
    erasing.blank_events(
        Event.objects.filter(family__in=redacted_families, stage__in=["plan", "answer"], blanked=False)
    )
    authoring.forget(ids)


def _collection_deleted(instance: Collection, **_: Any) -> None:
    authoring.forget_collection(instance.pk)


def _fix_deleted(instance: Fix, **_: Any) -> None:
    if instance.replaced_by_id:
        saving.close_gap(instance)


def _runs_deleted(collection_id: int, redacted_families: Set[UUID] = frozenset(), **_: Any) -> None:
    erasing.blank_events(Event.objects.filter(family__in=redacted_families, blanked=False))
    erasing.tidy(collection_id)


def _passages_replaced(collection_id: int, **_: Any) -> None:
    memory_queue.mark_stale(collection_id)
