"""Serving: the live release, and its trained parts. Each run looks it up, so a change reaches every process."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from django.db.models import Q, QuerySet

from feedback.fixes.serving import with_fixes
from feedback.memory import lookup, nudges
from feedback.models import Release
from feedback.schemas.release_config import ReleaseConfig
from search import table_cache
from search.core.evidence import FeedbackBoosts
from search.inference import store
from search.models import Document, Index, Run
from search.pipeline.experimental.genrt import GenRT
from search.pipeline.experimental.local_answerer import Generator
from search.pipeline.resources import Resources
from search.runs import assembly


def chosen(collection_id: int | None) -> QuerySet[Release]:
    """The latest choice first."""
    return Release.objects.filter(collection=collection_id, state=Release.State.CHOSEN).order_by("-chosen")


def live(index: Index) -> Release | None:
    """One that needs another index takes over at the moment when that index does."""
    return _latest_chosen(index.collection_id, index.encoder, index.reranker)


@table_cache.cached(Release)
def _latest_chosen(collection_id: int | None, encoder: str, reranker: str) -> Release | None:
    return chosen(collection_id).filter(encoder=encoder, base_reranker=reranker).first()


@table_cache.cached(Release)
def on_trial(live: Release) -> Release | None:
    return Release.objects.filter(parent=live, state=Release.State.TRIAL).first()


def live_of_each(indexes: Sequence[Index]) -> list[Release | None]:
    """`live` in one query."""
    fitting = Q(pk__in=[])
    for index in indexes:
        fitting |= Q(collection=index.collection_id, encoder=index.encoder, base_reranker=index.reranker)
    releases = Release.objects.filter(fitting, state=Release.State.CHOSEN).order_by("collection_id", "-chosen")
    latest: dict[int | None, Release] = {each.collection_id: each for each in releases.distinct("collection_id")}
    return [latest.get(index.collection_id) for index in indexes]


def standing(release: Release) -> str:
    """Its state, with `chosen` told apart as live, building (its index) or earlier."""
    if release.state != Release.State.CHOSEN:
        return release.state
    indexes = {index.state: index for index in release.collection.indexes.all()}
    for state, word in ((Index.State.LIVE, "live"), (Index.State.BUILDING, "building")):
        if state in indexes and live(indexes[state]) == release:
            return word
    return "earlier"


def name(index: Index, release: Release | None) -> str:
    return f"{index.release}-r{release.number}" if release and release.recipe_data else index.release


def with_models(resources: Resources, config: ReleaseConfig) -> Resources:
    if config.query_encoder:
        resources = replace(resources, encoder=partial(store.encoder, config.query_encoder))
    if config.cross_encoder:
        resources = replace(resources, reranker=partial(assembly.cached_reranker, config.cross_encoder))
    return resources


def adapted(base: Generator, config: ReleaseConfig, hidden: frozenset[int]) -> Generator:
    """An adapter can repeat what it was trained on, so it serves only while all of that is there, and is not hidden."""
    if not (adapter := config.adapter) or adapter.generator != base.model:
        return base
    present = Document.objects.filter(pk__in=adapter.documents).count() == len(adapter.documents)
    return replace(base, adapter=adapter.name if present and hidden.isdisjoint(adapter.documents) else "")


def trained_resources(run: Run, index: Index, base: Resources, release: Release | None) -> Resources:
    """For finding evidence. Plans and answers keep the base models."""
    config = release.config if release else ReleaseConfig()
    cut_off = GenRT(config.list_model, config.cut_off) if config.list_model else config.cut_off
    trained = replace(with_models(base, config), ranker=config.ranker(), cut_off=cut_off)

    def boosts(question: str) -> FeedbackBoosts:
        vector = base.vector_if_up(question) if config.nudge else None
        products = nudges.stored_products(release, vector) if release and vector is not None else ()
        result = lookup.feedback_boosts(run, index, base, question, config, nudges.nudge_feature(products))
        result = with_fixes(result, run, index, base, trained, question)
        return replace(result, shared=True) if config.models else result

    return replace(
        trained, feedback_boosts=boosts, cache_key=base.cache_key and (*base.cache_key, release and release.pk)
    )
