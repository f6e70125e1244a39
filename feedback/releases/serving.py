"""Which release serves, and the search as it makes it. Each run looks it up, so a change reaches every process."""

from dataclasses import replace
from functools import partial

from django.db.models import QuerySet

from feedback.memory import lookup
from feedback.memory.features import MemoryFeatures
from feedback.models import Release
from feedback.schemas.release_config import ReleaseConfig
from feedback.training.trainers import nudge
from search.core.evidence import FeedbackBoosts
from search.inference import store
from search.models import Document, Index, Run
from search.pipeline.experimental.local_answerer import Generator
from search.pipeline.rank.genrt import ListModel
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


def adapted(stock: Generator, recipe: ReleaseConfig, hidden: frozenset[int]) -> Generator:
    """An adapter can repeat what it was trained on, so it serves only while all of that is there, and is not hidden."""
    if not (adapter := recipe.adapter) or adapter.generator != stock.model:
        return stock
    present = Document.objects.filter(pk__in=adapter.documents).count() == len(adapter.documents)
    return replace(stock, adapter=adapter.name * (present and hidden.isdisjoint(adapter.documents)))


def taught(run: Run, index: Index, stock: Resources, release: Release | None) -> Resources:
    """For finding evidence. Plans and answers keep the stock models."""
    recipe = release.recipe if release else ReleaseConfig()

    def remember(question: str) -> FeedbackBoosts:
        vector = stock.vector_if_up(question) if recipe.nudge else None
        gains = nudge.served(release, vector) if release and vector is not None else {}
        weights = MemoryFeatures(*recipe.memory) if recipe.memory else None
        found = lookup.feedback_boosts(
            run, index, stock, question, weights, {pk: recipe.nudge * gains[pk] for pk in gains}
        )
        return replace(found, shared=True) if recipe.models else found

    learned = replace(with_models(stock, recipe), recall=remember, fusion=recipe.fusion, cut_off=recipe.cut_off)
    learned = replace(learned, cache_key=stock.cache_key and (*stock.cache_key, release and release.pk))
    return replace(learned, list_model=ListModel(recipe.list_model) if recipe.list_model else None)
