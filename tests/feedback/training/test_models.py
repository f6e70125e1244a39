"""The parts that torch trains. These few questions are too few for the gate, so each is published without it."""

import shutil
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from django.db import transaction

from feedback import refresh
from feedback.models import Event, Release, Training
from feedback.releases import actions, pruning, serving
from feedback.schemas.features import FIX
from feedback.schemas.release_config import Options, ReleaseConfig
from feedback.schemas.training_report import Report
from feedback.training import job, schedule, warmup
from feedback.training.budget import Clock
from feedback.training.dataset import TrainingQuery
from feedback.training.offline_eval import Evaluator
from feedback.training.selection import load_context
from feedback.training.trainers import models, query_encoder
from feedback.training.trainers.models import CROSS_ENCODER, ENCODER, ModelTrainer
from search.inference import cache, store
from search.inference.chat.server import Server
from search.ingest import worker
from search.runs import language_model
from tests.feedback.driving import edited, item, on, order, run_of
from tests.feedback.training.conftest import TOOLS, UNASKED, question
from tests.search.inference.chat.scripted import ScriptedServer
from tests.search.samples import report


@pytest.fixture
def publish(shop, teach, monkeypatch):
    def publish(part, berm=False):
        teach()
        refresh.refresh(shop.pk)
        index = shop.live_index()
        evaluator = Evaluator(index, Clock(3000), lambda *_: None)
        context = load_context(evaluator, ReleaseConfig(), index.encoder, 2**62, Options((part.name,), berm))
        monkeypatch.setattr(models, "tune", tune := Mock(wraps=models.tune))
        candidate = ModelTrainer(part).fine_tune(context, context.live)
        trained, tested = {each.key for each in tune.call_args.args[2]}, {pool.asked.key for pool in candidate.pools}
        assert trained and tested and trained.isdisjoint(tested)
        with transaction.atomic():
            return actions.publish(index, None, candidate.config, Report("better"))

    return publish


def lead(api, signal):
    """Of the page that answers a new question over the index page."""
    run = run_of(api, question("broom"), learn=False, depth="deep")
    explained = api.get(f"/api/v1/runs/{run['id']}/explanation/").json()["evidence"]
    signals = {each["passage"]: each["signals"][signal] for each in explained if signal in each["signals"]}
    return signals[item(run, "page broom")["passage"]] - signals[item(run, "index broom")["passage"]]


def test_a_tuned_cross_encoder_serves_from_the_storage_until_it_is_pruned(shop, publish, api):
    before = lead(api, "reranker")
    release = publish(CROSS_ENCODER)
    (name,) = release.config.models
    shutil.rmtree(store.folder("reranker", name))  # as on another machine
    store._reranker.cache_clear()
    assert lead(api, "reranker") > before + 0.5 and store.folder("reranker", name).exists()
    Release.objects.filter(pk=release.pk).update(state="pruned")
    pruning.prune()
    assert store.kept() == [] and lead(api, "reranker") == before


def test_a_whole_encoder_gets_its_own_index_and_takes_in_what_arrives_meanwhile(shop, publish, api, add):
    before, old = lead(api, "dense"), shop.live_index()
    release = publish(ENCODER, berm=True)
    assert serving.standing(release) == "building" and lead(api, "dense") == before
    add(shop, [{"source": "late", "text": "The shop closes at noon on Saturdays."}])
    assert serving.standing(release) == "live" and shop.live_index().encoder == release.encoder
    assert lead(api, "dense") > before + 0.02
    assert "noon" in run_of(api, "When does the shop close?")["answer"]["text"]
    actions.choose(release.parent)
    worker.drain(shop.pk, 600)
    assert shop.live_index().encoder == old.encoder and lead(api, "dense") == pytest.approx(before, abs=1e-3)
    store.discard(release.encoder)


def test_a_night_tunes_the_whole_encoder_unasked_once_enough_grades_are_new_to_the_live_models(
    shop, teach, monkeypatch
):
    teach()
    evaluator = Evaluator(index := shop.live_index(), Clock(3000), lambda *_: None)

    def due(part, tuned_upto=0, parts=()):
        live = ReleaseConfig(tuned_upto=tuned_upto)
        return ModelTrainer(part).is_due(load_context(evaluator, live, index.encoder, 2**62, Options(parts)))

    assert not due(ENCODER)
    monkeypatch.setattr(models, "ENCODER", encoder := replace(ENCODER, fewest_questions=len(TOOLS)))
    assert due(encoder) and not due(CROSS_ENCODER) and not due(encoder, parts=("ranker",))
    assert not due(encoder, tuned_upto=Event.objects.latest("pk").pk)


def test_a_query_encoder_is_tested_on_every_question_by_a_model_that_never_saw_it(shop, teach, api, monkeypatch):
    before, index = lead(api, "dense"), shop.live_index()
    teach(tools=TOOLS[:16])
    for tool in TOOLS[16:]:
        run = run_of(api, question(tool))
        edited(api, run, on(run, f"page {tool}", "pin"))
    refresh.refresh(shop.pk)
    context = load_context(
        Evaluator(index, Clock(3000), lambda *_: None),
        ReleaseConfig(),
        index.encoder,
        Event.objects.first().pk,
        Options(),
    )
    monkeypatch.setattr(query_encoder, "tune", tune := Mock(wraps=query_encoder.tune))
    candidate = query_encoder.QueryEncoderTrainer().fine_tune(context, context.live)
    folds = {pool.asked.text: pool.asked.fold % 3 for pool in candidate.pools}
    assert {example.question: example.held_out_by for example in tune.call_args.args[2]} == folds
    assert set(folds) == set(map(question, TOOLS))
    assert not any(pool.asked.is_new_to(candidate.config) for pool in candidate.pools)
    with transaction.atomic():
        actions.publish(index, None, candidate.config, Report("better"))
    assert lead(api, "dense") > before + 0.01 and shop.indexes.get() == index
    assert order(run_of(api, f"price of a {TOOLS[-1]}?"))[0] == f"page {TOOLS[-1]}"
    reworded, evaluator = f"is the price of a {TOOLS[-1]} going up soon", context.evaluator
    (pool,) = evaluator.pools([TrainingQuery("not in the log", reworded)], evaluator.resources(candidate.config))
    replayed = dict(zip(pool.passages, candidate.config.ranker().weight(FIX) * pool.columns[FIX], strict=True))
    served = {one["passage"]: one["shares"].get("fix", 0) for one in run_of(api, reworded, learn=False)["evidence"]}
    assert any(served.values()) and served == pytest.approx({pk: replayed[pk] for pk in served}, abs=0.01)
    teach(tools=UNASKED)
    job.work(schedule.ask_for(shop.pk, wake=False).collection_id)
    second_night = Training.objects.get().report
    assert (second_night.verdict, second_night.more_needed, second_night.levels.questions) == ("too_little", 18, 34)
    store.discard(candidate.config.query_encoder)


@pytest.fixture
def stations(make_collection):
    return make_collection([{"source": str(at), "text": text} for at, text in enumerate(report(120))])


def warm_up(api, collection):
    assert api.post("/api/v1/collections/notes/trainings/", {"warm_up": True}).status_code == 202
    job.work(collection.pk)
    return Training.objects.get().report


def test_a_warm_up_that_learns_nothing_releases_nothing(stations, api, monkeypatch):
    monkeypatch.setattr(warmup, "train", lambda evaluator, stock_model, queries: stock_model)
    result = warm_up(api, stations)
    assert (result.verdict, result.gain.mean) == ("no_gain", 0) and not Release.objects.exists()


def test_a_language_model_writes_the_warm_ups_questions_unless_it_is_kept_from_the_collection(make_collection):
    collection = make_collection([{"source": "key", "text": "The greenhouse key hangs behind the reception desk."}])

    def made_up():
        return warmup.made_up(Evaluator(collection.live_index(), Clock(600), lambda *_: None))

    with ScriptedServer('{"questions": ["how do i get into the glasshouse", 7, ""]}') as scripted:
        language_model.connect(Server("test-model", scripted.url))
        assert [query.text for query in made_up()] == ["how do i get into the glasshouse"]
        collection.methods = {"answerer": "extractive"}
        collection.save()
        assert "glasshouse" not in made_up()[0].text
    (request,) = scripted.requests
    assert "reception desk" in request.prompt


def test_a_warm_up_that_beats_the_live_query_encoder_waits_for_the_owner(stations, api, monkeypatch):
    """The stock model is as good as a tuned one on so little text, so here its question vectors are scrambled."""
    embed, index = cache.vector, stations.live_index()

    def scramble_stock(encoder, text):
        return embed(encoder, text) if encoder.name.startswith(store.TRAINED) else np.roll(embed(encoder, text), 1)

    with monkeypatch.context() as patch:
        patch.setattr(cache, "vector", scramble_stock)
        result = warm_up(api, stations)
    release = Release.objects.get(number=1)
    assert (result.verdict, release.state) == ("warmed_up", "waiting") and result.gain.low > 0
    before = run_of(api, "Who reads station 7?")
    actions.choose(release)
    after = run_of(api, "Who reads station 7?")
    assert after["evidence"][0]["shares"]["dense"] != before["evidence"][0]["shares"]["dense"]
    assert stations.indexes.get() == index
    store.discard(release.config.query_encoder)
