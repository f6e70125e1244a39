"""Put together the pipeline that serves a collection."""

from dataclasses import replace
from functools import cache, partial

from django.conf import settings

from search import language_model, learning
from search.generator import errands
from search.generator.answerer import Generator
from search.index.corpus import PostgresCorpus
from search.inference import store
from search.inference.memo import Remembering
from search.models import Collection, Index, Run
from search.pipeline.calibration import Calibration
from search.pipeline.methods import Methods
from search.pipeline.resources import Resources
from search.pipeline.runner import Pipeline
from search.sources.web.finding import with_web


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
    return Generator(collection.generator or settings.WHETSTONE_GENERATOR, errands.write)


def assemble(run: Run, index: Index, with_model: bool = True) -> Pipeline:
    served = replace(resources(index, run.hidden), reranker=partial(remembering, index.reranker))
    served = replace(served, edition=(index.pk, index.version, hash(run.hidden)))
    served = served if with_model else replace(served, server=None, generator=None)
    served, widened = with_web(run, index, served, asks=with_model)  # a preview waits for nobody
    pipeline = learning.installed().pipeline(run, index, Methods.named(run.collection.methods), served)
    return replace(pipeline, finder=widened(pipeline.finder), release=pipeline.release or index.release)


def remembering(reranker: str) -> Remembering:
    return Remembering(store.reranker(reranker))
