"""Offline evaluation: the collection's questions, ranked as a release with any configuration would serve them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from feedback.fixes import exemplars, sources
from feedback.glossary.serving import load_glossary
from feedback.memory import agreement, judgments, validation
from feedback.models import Fix
from feedback.releases import serving
from feedback.schemas.release_config import ReleaseConfig
from feedback.training import synthetic_queries
from feedback.training.budget import Clock
from feedback.training.dataset import TrainingQuery
from feedback.training.judged_answers import JudgedAnswer, load_judged_answers
from feedback.training.reembedded import ReembeddedCorpus
from feedback.training.replay import Candidates, Replay
from search.connectors.web import results as web
from search.inference import store
from search.models import Index, Run
from search.pipeline import calibration
from search.pipeline.registry import Methods
from search.pipeline.resources import Resources
from search.runs import assembly

Progress = Callable[[str, float], None]  # a step, and the share of it that is done

_MOST_GUARDS = 300  # the verified answers that are served most
_FIRST_PASS = 0.35  # of the job's time, at most


class Evaluator:
    def __init__(self, index: Index, clock: Clock, progress: Progress) -> None:
        assert index.collection
        self.index, self.clock, self.progress = index, clock, progress
        resources = assembly.resources(index, web.private(index.collection))
        resources = replace(resources, glossary=load_glossary(index.collection.pk))
        self.base_resources = replace(resources, reranker=partial(assembly.cached_reranker, index.reranker))
        self.methods = Methods.named(index.collection.methods)
        judgment_set, ceilings = judgments.load_judgments(index)
        trusted = agreement.earned_trust(judgment_set, ceilings)
        self.fixes = list(exemplars.load_shared(index, self.base_resources))
        self._replay = Replay(index, self.base_resources, judgment_set, trusted, [one.exemplar for one in self.fixes])
        self.proof = validation.fit_and_test(judgment_set, trusted)
        plain = [release for release in serving.chosen(index.collection_id) if not release.config.cross_encoder]
        self._stock_reranked = [serving.name(index, release) for release in (None, *plain)]
        self.first_pass_seconds = 0.0
        self._checks: dict[frozenset[str], list[list[Candidates]]] = {}

    def first_pass(self, asked: Sequence[TrainingQuery]) -> list[Candidates]:
        """With the index's own models, and as many of the questions as there is time for."""
        pools = []
        for at, question in enumerate(asked):
            if self.clock.spent > _FIRST_PASS * self.clock.seconds:
                break
            self.progress("reading", at / len(asked))
            self._remind(question)
            pools.append(self._pool(question, self.base_resources))
            pools[-1].name_rivals()
        self.first_pass_seconds = self.clock.spent
        return pools

    def pools(self, asked: Sequence[TrainingQuery], resources: Resources) -> list[Candidates]:
        pools = []
        for at, question in enumerate(asked):
            self.progress("testing", at / len(asked))
            pools.append(self._pool(question, resources))
        return pools

    def resources(self, config: ReleaseConfig) -> Resources:
        base = self.base_resources
        if config.encoder and config.encoder != self.index.encoder:
            encoder = store.encoder(config.encoder)
            corpus = ReembeddedCorpus(self.index, encoder, self._while_in_time)
            base = replace(
                base, corpus=corpus, encoder=lambda: encoder, calibration=calibration.measure(corpus, encoder)
            )
        return serving.with_models(base, config)

    def with_vectors(self, pools: Sequence[Candidates], config: ReleaseConfig) -> list[Candidates]:
        """With their questions in the space of the config's passages, and so of its nudges."""
        resources = replace(self.base_resources, encoder=partial(store.encoder, config.encoder or self.index.encoder))
        return [replace(pool, vector=resources.vector(pool.asked.text)) for pool in pools]

    def check_pools(self, config: ReleaseConfig, resources: Resources) -> list[list[Candidates]]:
        """Those of the synthetic questions, and those of the verified answers."""
        models = frozenset(config.models)
        if models not in self._checks:
            self._checks[models] = [self.pools(asked, resources) for asked in self._check_queries]
        return [self.with_vectors(pools, config) for pools in self._checks[models]]

    @cached_property
    def _check_queries(self) -> tuple[list[TrainingQuery], list[TrainingQuery]]:
        """A guard's key is no question's, so the votes on it count, though its own fix does not."""
        corpus, guarded = self.base_resources.corpus, []
        answers = Fix.objects.verified().in_force().filter(collection=self.index.collection_id).exclude(sources=None)
        for answer in answers.order_by("-served", "-pk").prefetch_related("sources")[:_MOST_GUARDS]:
            if cited := sources.locate(self.index, corpus, answer):
                guarded.append(synthetic_queries.answered_by(str(answer.pk), answer.question, cited[0].passage.id))
        return synthetic_queries.questions(corpus, synthetic_queries.FOR_THE_GATE), guarded

    @cached_property
    def judged_answers(self) -> list[JudgedAnswer]:
        assert self.index.collection
        return list(load_judged_answers(self.index.collection, self.base_resources))

    def _pool(self, question: TrainingQuery, resources: Resources) -> Candidates:
        return self._replay.candidates(question, self.methods.evidence_stage(resources))

    def _while_in_time(self, share: float) -> None:
        self.clock.check()
        self.progress("embedding", share)

    def _remind(self, question: TrainingQuery) -> None:
        """The stock reranker has read most of these pairs already, when the question was asked."""
        for run in Run.objects.filter(pk__in=question.runs, release__in=self._stock_reranked)[:2]:
            if [search.query for search in run.record.searches] == [question.text]:
                for item in (evidence for evidence in run.record.evidence or () if "reranker" in evidence.features):
                    assembly.cached_reranker(self.index.reranker).remind(
                        question.text, item.passage.indexed, item.features["reranker"]
                    )
