"""Serving: the live release, and its trained parts. Each run looks it up, so a change reaches every process."""

from dataclasses import replace
from functools import partial

from django.db.models import QuerySet

from feedback.memory import lookup, nudges
from feedback.models import Release
from feedback.schemas.release_config import ReleaseConfig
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
    return chosen(index.collection_id).filter(encoder=index.encoder, base_reranker=index.reranker).first()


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


def with_models(resources: Resources, recipe: ReleaseConfig) -> Resources:
    if recipe.query_encoder:
        resources = replace(resources, encoder=partial(store.encoder, recipe.query_encoder))
    if recipe.cross_encoder:
        resources = replace(resources, reranker=partial(assembly.cached_reranker, recipe.cross_encoder))
    return resources


def adapted(base: Generator, recipe: ReleaseConfig, hidden: frozenset[int]) -> Generator:
    """An adapter can repeat what it was trained on, so it serves only while all of that is there, and is not hidden."""
    if not (adapter := recipe.adapter) or adapter.generator != base.model:
        return base
    present = Document.objects.filter(pk__in=adapter.documents).count() == len(adapter.documents)
    return replace(base, adapter=adapter.name if present and hidden.isdisjoint(adapter.documents) else "")


def taught(run: Run, index: Index, base: Resources, release: Release | None) -> Resources:
    """For finding evidence. Plans and answers keep the base models."""
    recipe = release.recipe if release else ReleaseConfig()

    def boosts(question: str) -> FeedbackBoosts:
        vector = base.vector_if_up(question) if recipe.nudge else None
        products = nudges.stored_products(release, vector) if release and vector is not None else ()
        result = lookup.feedback_boosts(run, index, base, question, recipe, nudges.nudge_feature(products))
        return replace(result, shared=True) if recipe.models else result

    cut_off = GenRT(recipe.list_model, recipe.cut_off) if recipe.list_model else recipe.cut_off
    trained = replace(with_models(base, recipe), recall=boosts, ranker=recipe.ranker(), cut_off=cut_off)
    return replace(trained, cache_key=base.cache_key and (*base.cache_key, release and release.pk))
