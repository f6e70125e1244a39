"""The parts that torch trains. These few questions are too few for the gate, so each is published without it."""

import shutil
from unittest.mock import Mock

import pytest
from django.db import transaction

from feedback import refresh
from feedback.models import Release
from feedback.releases import actions, pruning, serving
from feedback.schemas.release_config import Options, ReleaseConfig
from feedback.schemas.training_report import Report
from feedback.training import gate, job, tuning
from feedback.training.budget import Clock
from feedback.training.offline_eval import Evaluator
from feedback.training.selection import Outcome, ReleaseSelection
from search.inference import store
from search.ingest import worker
from tests.feedback.driving import item, run_of
from tests.feedback.training.conftest import question
from tests.search.samples import report


@pytest.fixture
def publish(shop, teach, monkeypatch):
    def publish(*parts, berm=False):
        teach()
        refresh.refresh(shop.pk)
        index = shop.live_index()
        contest = ReleaseSelection(
            Evaluator(index, Clock(3000), lambda *_: None), ReleaseConfig(), index.encoder, 2**62, Options(parts, berm)
        )
        monkeypatch.setattr(tuning, "tune", tune := Mock(wraps=tuning.tune))
        monkeypatch.setattr(gate, "is_real", lambda *_: True)
        (candidate,) = contest.candidates([])
        trained, tested = {each.key for each in tune.call_args.args[2]}, {pool.asked.key for pool in candidate.pools}
        assert trained and tested and trained.isdisjoint(tested)
        with transaction.atomic():
            return actions.publish(index, None, Outcome(Report("better"), candidate.recipe))

    return publish


def lead(api, signal):
    """Of the page that answers a new question over the index page."""
    run = run_of(api, question("broom"), learn=False, depth="deep")
    explained = api.get(f"/api/v1/runs/{run['id']}/explanation/").json()["evidence"]
    signals = {each["passage"]: each["signals"][signal] for each in explained if signal in each["signals"]}
    return signals[item(run, "page broom")["passage"]] - signals[item(run, "index broom")["passage"]]


def test_a_tuned_cross_encoder_serves_from_the_storage_until_it_is_pruned(shop, publish, api):
    before = lead(api, "reranker")
    release = publish("cross_encoder")
    (name,) = release.recipe.models
    shutil.rmtree(store.folder("reranker", name))  # as on another machine
    store._reranker.cache_clear()
    assert lead(api, "reranker") > before + 0.5 and store.folder("reranker", name).exists()
    Release.objects.filter(pk=release.pk).update(state="pruned")
    pruning.prune()
    assert store.kept() == [] and lead(api, "reranker") == before


def test_a_whole_encoder_gets_its_own_index_and_takes_in_what_arrives_meanwhile(shop, publish, api, add):
    before, old = lead(api, "dense"), shop.live_index()
    release = publish("encoder", berm=True)
    assert serving.standing(release) == "building" and lead(api, "dense") == before
    add(shop, [{"source": "late", "text": "The shop closes at noon on Saturdays."}])
    assert serving.standing(release) == "live" and shop.live_index().encoder == release.encoder
    assert lead(api, "dense") > before + 0.02
    assert "noon" in run_of(api, "When does the shop close?")["answer"]["text"]
    actions.choose(release.parent)
    worker.drain(shop.pk, 600)
    assert shop.live_index().encoder == old.encoder and lead(api, "dense") == pytest.approx(before)
    store.discard(release.encoder)


def test_a_warm_up_tunes_the_query_encoder_and_waits_for_the_owner(make_collection, api, monkeypatch):
    notes = make_collection([{"source": str(at), "text": text} for at, text in enumerate(report(90))])
    monkeypatch.setattr(gate, "FEWEST_QUESTIONS", 5)
    monkeypatch.setattr(gate, "is_real", lambda found: True)
    before, index = run_of(api, "Who reads station 7?"), notes.live_index()
    api.post("/api/v1/collections/notes/trainings/", {"warm_up": True})
    job.work(notes.pk)
    release = Release.objects.get(number=1)
    assert (release.state, release.training.report.verdict) == ("waiting", "warmed_up")
    actions.choose(release)
    after = run_of(api, "Who reads station 7?")
    assert after["evidence"][0]["shares"]["dense"] != before["evidence"][0]["shares"]["dense"]
    assert notes.indexes.get() == index
    store.discard(release.recipe.query_encoder)
