"""Put together the pipeline that serves a collection."""

from functools import cache, partial

from search import language_model
from search.index.corpus import PostgresCorpus
from search.inference import store
from search.models import Collection, Index
from search.pipeline.calibration import Calibration
from search.pipeline.methods import Methods
from search.pipeline.resources import Resources
from search.pipeline.runner import Pipeline


def resources(index: Index) -> Resources:
    return Resources(
        corpus=PostgresCorpus(index),
        encoder=cache(partial(store.encoder, index.encoder)),
        reranker=cache(partial(store.reranker, index.reranker)),
        calibration=Calibration(**index.calibration),
        server=language_model.connected(),
    )


def assemble(collection: Collection, index: Index) -> Pipeline:
    return Methods.named(collection.methods).pipeline(resources(index))
