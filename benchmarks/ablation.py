"""Each way of learning by itself, on the same simulated feedback. No gate is applied, so a part that harms shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
from django.db.models import Max

from agents.simulation.actions import LISTED
from benchmarks import coupling
from benchmarks.study import Study, fallible
from feedback.memory.validation import MemoryWeights
from feedback.models import Event, Vote
from feedback.schemas.release_config import Options, ReleaseConfig
from feedback.training import replay, warmup
from feedback.training.budget import Clock
from feedback.training.dataset import TrainingQuery
from feedback.training.offline_eval import Evaluator
from feedback.training.selection import load_context
from feedback.training.trainers import cutoff, nudge, ranker
from feedback.training.trainers.candidate import Candidate
from feedback.training.trainers.models import CROSS_ENCODER, ENCODER, ModelTrainer
from feedback.training.trainers.query_encoder import QueryEncoderTrainer
from search.core.edits import Label
from search.pipeline.rank.cutoff import CutOff

_SECONDS = 36_000
_TEACHING_MINUTES = 6
_VOTE_WEIGHTS = (0.1, 0.3, 1.0)


def rows(study: Study) -> Iterator[str]:
    study.reset()
    judge = fallible()
    for query in study.train:
        study.label(study.owner, query, judge)
    approved = set(study.approved)
    yield study.row("No feedback", study.before)
    yield study.row("The memory", study.tested())
    yield from _parts(study)
    _thumbs(study)
    study.approved = approved
    yield study.row("Thumbs on the answer, as votes on what it cites, in the memory", study.tested())
    if all(query.answers for query in study.train):  # ATLAS learns from written answers, and from no label
        study.reset()
        coupling.correct(study.collection, study.train)
        yield from coupling.measure(study.collection, ["atlas", "shuffled"], study.test, _TEACHING_MINUTES, written=0)


def _parts(study: Study) -> Iterator[str]:
    """With the memory's own weights at nothing, so that only the ranker draws on it."""
    index = study.collection.live_index()
    assert index
    bench = Evaluator(index, Clock(_SECONDS), lambda step, share: None)
    bench.proof = MemoryWeights(0, 0)
    upto = Event.objects.filter(collection=study.collection).aggregate(last=Max("pk"))["last"]
    context = load_context(bench, ReleaseConfig(), index.encoder, upto, Options())
    live, sources = context.live, dict(study.collection.documents.values_list("pk", "source"))
    asked = [TrainingQuery(query.id, query.text) for query in study.test]
    stock = bench.pools(asked, live.resources)

    def ranked(pools: Sequence[replay.Candidates], scores: Sequence[np.ndarray]) -> list[float]:
        best = (
            [pool.documents[row] for row in np.argsort(-own)[:LISTED]] for pool, own in zip(pools, scores, strict=True)
        )
        return study.scored([list(dict.fromkeys(sources[pk] for pk in ranking)) for ranking in best])

    def tested(candidate: Candidate) -> list[float]:
        pools = bench.pools(asked, candidate.resources) if candidate.config.models else stock
        return ranked(pools, [candidate.fitted.ranker.score(pool.features(candidate.shifts)) for pool in pools])

    plain = [np.array(list(pool.scores.values())) for pool in stock]
    votes = _global_votes(study)
    tried = (
        [
            own + weight * np.array([votes.get(pk, 0) for pk in pool.documents])
            for pool, own in zip(stock, plain, strict=True)
        ]
        for weight in _VOTE_WEIGHTS
    )
    yield study.row("One score for each document", max((ranked(stock, scores) for scores in tried), key=fmean))

    def fitted(*parts: str) -> Candidate:
        start = replace(live, shifts=nudge.fit(context.pools, upto) if "nudge" in parts else None)
        return replace(start, fitted=ranker.fit(start.pools, start.features, start.fitted, set(parts)))

    yield study.row("The ranker, which weighs the memory too", tested(fitted("ranker")))
    yield study.row("Retriever: NUDGE", tested(fitted("nudge")))
    yield study.row("The ranker and NUDGE", tested(fitted("ranker", "nudge")))
    learned, _ = cutoff.fit(live.scored, CutOff())
    for name, rule in (("stock", CutOff()), ("learned", learned)):
        kept = [np.argsort(-own)[np.array(rule.kept(sorted(own)[::-1]))] for own in plain]
        kept_sources = ({sources[pool.documents[row]] for row in some} for pool, some in zip(stock, kept, strict=True))
        hit = fmean(not listed.isdisjoint(query.grades) for listed, query in zip(kept_sources, study.test, strict=True))
        yield f"The {name} cut-off keeps {fmean(map(len, kept)):.1f} passages, with a relevant one for {hit:.1%}."
    models: list[tuple[str, ModelTrainer | QueryEncoderTrainer, bool]] = [
        ("Retriever: the query encoder", QueryEncoderTrainer(), False),
        ("The cross-encoder", ModelTrainer(CROSS_ENCODER), False),
        ("Retriever: the whole encoder", ModelTrainer(ENCODER), False),
        ("Retriever: the whole encoder, with BERM", ModelTrainer(ENCODER), True),
    ]
    for name, trainer, with_berm in models:
        alone = replace(context, options=Options((trainer.parts[0].name,), with_berm))
        yield study.row(name, tested(trainer.fine_tune(alone, replace(live, pools=[]))))
    warmed = replace(live.config, query_encoder=warmup.train(bench, index.encoder, warmup.made_up(bench)))
    yield study.row(
        "The warm-up, with no feedback", tested(replace(live, config=warmed, resources=bench.resources(warmed)))
    )


def _global_votes(study: Study) -> dict[int, float]:
    """Each document's mean vote, drawn towards nothing where it has few."""
    given = defaultdict(list)
    for document, value in (
        Vote.objects.filter(collection=study.collection).exclude(value=0).values_list("document", "value")
    ):
        given[document].append(value)
    return {document: sum(values) / (len(values) + 1) for document, values in given.items()}


def _thumbs(study: Study) -> None:
    """All that a thumb can say: that the answer's sources were good, or that they were not."""
    study.reset()
    hands, judge = study.owner, fallible()
    for query in study.train:
        run = hands.ask(query.text)
        if cited := run.record.cited:
            up = judge(any(query.grades.get(passage.source, 0) > 0 for passage in cited))
            hands.edit(run, *(Label(passage=passage.id, grade=2 * up) for passage in cited))
