"""Build the pipeline that serves a question."""

from dataclasses import replace
from functools import cache, partial

from django.conf import settings

from search import plugins
from search.index import choice
from search.index.corpus import PostgresCorpus
from search.inference import store
from search.inference.cache import CachedReranker
from search.inference.chat.server import Server
from search.models import Collection, Index, Run
from search.models.collections import MANUAL
from search.pipeline.calibration import Calibration
from search.pipeline.experimental.local_answerer import Generator
from search.pipeline.registry import Methods
from search.pipeline.resources import Resources
from search.pipeline.runner import Pipeline
from search.runs import generation_queue, language_model


def build_pipeline(run: Run, index: Index, preview: bool = False, given: Resources | None = None) -> Pipeline:
    """The collection's methods on the run's resources, then each plug-in's changes. A `preview` calls no model."""
    methods, available = Methods.named(run.collection.methods), given or run_resources(run, index)
    if preview:
        available = replace(available, server=None)
    pipeline = methods.pipeline(available, None if preview else generator(run.collection))
    pipeline = replace(pipeline, release=index.release)
    context = plugins.BuildContext(run, index, methods, available, preview)
    for plugin in plugins.installed():
        pipeline = plugin.extend_pipeline(context, pipeline)
    return pipeline


def run_resources(run: Run, index: Index) -> Resources:
    """What a run may draw on: the documents that its reader may see, the caches, and each plug-in's changes."""
    if run.collection.slug != MANUAL:  # so that it is there by the first fix
        store.request_entailment(choice.entailment_for(index.reranker))
    available = cached_resources(index, run.hidden, language_model.connected())
    for plugin in plugins.installed():
        available = plugin.extend_resources(run, index, available)
    return available


def cached_resources(index: Index, hidden: frozenset[int], server: Server | None) -> Resources:
    return replace(
        _resources(index, hidden, server),
        reranker=partial(cached_reranker, index.reranker),
        cache_key=(index.pk, index.version, hash(hidden)),
    )


def resources(index: Index, hidden: frozenset[int] = frozenset()) -> Resources:
    """Whatever shows passages to a person must give the documents that are `hidden` from them."""
    return _resources(index, hidden, language_model.connected())


def _resources(index: Index, hidden: frozenset[int], server: Server | None) -> Resources:
    return Resources(
        corpus=PostgresCorpus(index, hidden),
        encoder=cache(partial(store.encoder, index.encoder)),
        reranker=cache(partial(store.reranker, index.reranker)),
        entailment=partial(store.entailment, choice.entailment_for(index.reranker)),
        colbert=cache(partial(store.colbert, index.colbert)) if index.colbert else None,
        calibration=Calibration(**index.calibration),
        server=server,
    )


def generator(collection: Collection) -> Generator:
    return Generator(collection.generator or settings.WHETSTONE_GENERATOR, generation_queue.write)


def cached_reranker(reranker: str) -> CachedReranker:
    return CachedReranker(store.reranker(reranker))
