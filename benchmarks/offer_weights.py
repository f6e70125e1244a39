"""Fit the model that judges multi-hop previews, and write it to search/pipeline/weights.json.

python -m benchmarks.offer_weights MULTI_HOP... [--sample N] [--output FILE] [--keep]

A simulated author saves a plan for each training question, as in `benchmarks.store`. Each of those questions then
previews the templates that fit it, its own among them. It first prints how the offers do in cross-validation.
"""

import argparse
import json
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "whetstone.settings"
django.setup()

from django.db import transaction  # noqa: E402

from benchmarks.defaults.fitting import Choice, fit, outcome  # noqa: E402
from benchmarks.market import Market, plans_of, recall  # noqa: E402
from feedback.store import expected_gain, offers  # noqa: E402
from feedback.store.improvement import improvement  # noqa: E402
from search.core.record import Record  # noqa: E402
from search.evaluation import beir  # noqa: E402
from search.index.corpus import PostgresCorpus  # noqa: E402
from search.management import scratch  # noqa: E402
from search.pipeline import weights  # noqa: E402
from search.pipeline.weights import WEIGHTS  # noqa: E402
from whetstone.runtime.preparation import backing_services  # noqa: E402

_FOLDS, _PREVIEWED, _PENALTY = 5, 4, 0.005


class Trial(NamedTuple):
    fold: int
    preview: tuple[Record, Record, Sequence[str], PostgresCorpus]  # as `improvement` takes it
    passages: list[Choice]  # that it gains or drops
    gain: float  # in Recall@5


def trials_of(market: Market, train: Sequence[beir.Query]) -> Iterator[Trial]:
    index = market.collection.live_index()
    assert index
    corpus = PostgresCorpus(index)
    for query in train:
        run = market.ask(market.reader, query.text)
        for offer in offers.matching_offers(market.reader, run)[:_PREVIEWED]:
            if (after := offer.preview) and expected_gain.is_written_chain(after):
                changes = expected_gain.changes(run.record, after, corpus)
                passages = [outcome(one.relevance.features, one.passage.source in query.grades, 1) for one in changes]
                gain = recall(after, query) - recall(run.record, query)
                preview = run.record, after, offer.listing.about.patterns, corpus
                yield Trial(zlib.crc32(query.id.encode()) % _FOLDS, preview, passages, gain)


def refit(trials: Iterable[Trial]) -> None:
    if passages := [passage for trial in trials for passage in trial.passages]:
        WEIGHTS[expected_gain.MODEL] = fit(passages, _PENALTY)


def cross_validate(trials: Sequence[Trial]) -> None:
    offered = []
    for fold in range(_FOLDS):
        refit(trial for trial in trials if trial.fold != fold)
        offered += [trial for trial in trials if trial.fold == fold and improvement(*trial.preview)]
    for name, some in (("previews", trials), ("offers", offered)):
        better, worse = sum(trial.gain > 0 for trial in some), sum(trial.gain < 0 for trial in some)
        print(f"Of {len(some)} {name}, {better} raise Recall@5 and {worse} lower it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, help="questions of each data set, at most")
    parser.add_argument("--output", type=Path, default=weights.PATH)
    parser.add_argument("--keep", action="store_true", help="keep the collections for the next run")
    options, trials = parser.parse_args(), list[Trial]()
    with backing_services(migrate=True), ExitStack() as stack:
        corpora = {
            folder: stack.enter_context(scratch.collection_of(beir.corpus_of(folder), options.keep))
            for folder in options.folders
        }
        for folder, collection in corpora.items():
            with transaction.atomic():
                market, train = Market(collection), beir.queries_of(folder, "train", options.sample)
                market.author(train, plans_of(folder, train))
                trials += trials_of(market, train)
                transaction.set_rollback(True)
        cross_validate(trials)
    refit(trials)
    options.output.write_text(json.dumps(WEIGHTS, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
