"""Put together the pipeline that serves a collection."""

from dataclasses import replace
from functools import cache, partial

from django.conf import settings

from search import plugins
from search.connectors.web.evidence import with_web
from search.index.corpus import PostgresCorpus
from search.inference import store
from search.inference.cache import CachedReranker
from search.models import Collection, Index, Run
from search.pipeline.calibration import Calibration
from search.pipeline.experimental.local_answerer import Generator
from search.pipeline.registry import Methods
from search.pipeline.resources import Resources
from search.pipeline.runner import Pipeline
from search.runs import generation_queue, language_model


def resources(index: Index, hidden: frozenset[int] = frozenset()) -> Resources:
    """Whatever shows passages to a person must give the documents that are `hidden` from them."""
    server = language_model.connected()
    return Resources(
        corpus=PostgresCorpus(index, hidden),
        encoder=cache(partial(store.encoder, index.encoder)),
        reranker=cache(partial(store.reranker, index.reranker)),
        calibration=Calibration(**index.calibration),
        server=replace(server, most_calls=settings.WHETSTONE_MAX_REQUESTS) if server else None,
        generator=generator(index.collection) if index.collection else None,
    )


def generator(collection: Collection) -> Generator:
    return Generator(collection.generator or settings.WHETSTONE_GENERATOR, generation_queue.write)


def build_pipeline(run: Run, index: Index, with_model: bool = True) -> Pipeline:
    served = replace(resources(index, run.hidden), reranker=partial(cached_reranker, index.reranker))
    served = replace(served, edition=(index.pk, index.version, hash(run.hidden)))
    served = served if with_model else replace(served, server=None, generator=None)
    served, widened = with_web(run, index, served, asks=with_model)  # a preview waits for nobody
    pipeline = plugins.installed().pipeline(run, index, Methods.named(run.collection.methods), served)
    return replace(pipeline, finder=widened(pipeline.finder), release=pipeline.release or index.release)


def cached_reranker(reranker: str) -> CachedReranker:
    return CachedReranker(store.reranker(reranker))
