import pytest

from feedback import actions, refresh
from feedback.memory.leakage import LeakageFilter
from feedback.memory.nudges import nudge_feature
from feedback.models import Actor, Nudge, Release
from feedback.releases import serving
from feedback.schemas.features import FEEDBACK_FEATURES, FIX
from feedback.schemas.release_config import Options, ReleaseConfig
from feedback.training import approvals, dataset
from feedback.training.budget import Clock
from feedback.training.offline_eval import Evaluator
from feedback.training.selection import load_context
from feedback.training.trainers import nudge
from search.core import edits as v
from search.runs.actions import Asker
from tests.feedback.driving import STAFF, edited, item, on, order, run_of, undone
from tests.search.samples import delete_document


def choices(collection):
    index = collection.live_index()
    sources = dict(index.passages.values_list("pk", "document__source"))
    return [
        (choice.kind, round(choice.weight, 2), {sources[pk]: value for pk, value in choice.values.items()})
        for asked in dataset.training_queries(index, 2**62)
        for choice in asked.choices
    ]


def test_a_pin_stands_against_all_that_were_shown_and_withdrawn_feedback_is_left_out(offices, api):
    run = run_of(api)
    pinned = edited(api, run, on(run, "leave", "pin"))
    assert choices(offices) == [("judged", 1, {"oslo": 0, "bergen": 0, "history": 0, "leave": 1})]
    graded = edited(api, pinned, on(run, "oslo", "label", grade=0), on(run, "bergen", "label", grade=1))
    assert choices(offices) == [("judged", 1, {"oslo": 0, "bergen": 0.75, "leave": 1})]
    undone(api, graded)
    delete_document(offices.documents.get(source="leave"))
    assert choices(offices) == []


def test_a_low_click_weighs_more_and_an_agent_less_than_a_person(offices, api, api_as, member, owner, ask):
    for client, place in ((api, 0), (api_as(member("rita", offices)), 3)):
        run = run_of(client)
        opened = {"kind": "open_citation", "passage": run["evidence"][place]["passage"]}
        client.post(f"/api/v1/runs/{run['id']}/signals/", opened)
    run = ask(offices, STAFF)
    actions.correct(Asker(owner), run, [v.Pin(passage=run.record.evidence[1].passage.id)], Actor.AGENT)
    assert [each[:2] for each in choices(offices)] == [("agent", 0.3), ("click", 0.6 * 0.05 * 4), ("click", 0.05)]


def test_training_computes_the_memorys_features_as_they_are_served(offices, api, api_as, member):
    run = run_of(api)
    edited(api, run, on(run, "leave", "label", grade=2), on(run, "oslo", "label", grade=0))
    refresh.refresh(offices.pk)
    index = offices.live_index()
    release = Release(collection=offices, number=1, state="chosen", encoder=index.encoder, base_reranker=index.reranker)
    release.config = ReleaseConfig(memory=(0, 0, 0.5, 0.4, 0.3, 0.2, 0.1))
    release.save()
    evaluator = Evaluator(index, Clock(600), lambda *_: None)
    (pool,) = evaluator.first_pass([dataset.TrainingQuery("not in the log", STAFF)])
    tested = dict(zip(pool.passages, release.config.ranker().score(pool.features(None)), strict=True))
    served = run_of(api_as(member("rita")))
    assert item(served, "leave")["shares"]["feedback"] > 0 > item(served, "oslo")["shares"]["feedback"]
    assert {listed["passage"]: listed["score"] for listed in served["evidence"]} == pytest.approx(tested, abs=1e-3)


def test_thumbs_and_verified_answers_are_examples_and_their_lifts_replay_as_they_are_served(
    offices, api, api_as, member
):
    liked, reworded = "How long is annual leave?", "what is the headcount at the oslo office"
    run = run_of(api)
    edited(api, run, on(run, "history", "verify"))
    api.delete("/api/v1/feedback/")  # a verified answer stays, without its event
    edited(api, run_of(api, liked), {"op": "rate", "value": 1})
    refresh.refresh(offices.pk)
    evaluator = Evaluator(offices.live_index(), Clock(600), lambda *_: None)
    pools = load_context(evaluator, ReleaseConfig(), evaluator.index.encoder, 2**62, Options()).pools
    assert {pool.asked.text: pool.asked.outcome for pool in pools} == {liked: "approved", STAFF: "corrected"}
    for pool in pools:
        assert sorted(pool.asked.judged[0].values.values()) == [0, 0, 0, 1] and not pool.columns[FIX].any()

    (pool,) = evaluator.first_pass([dataset.TrainingQuery("not in the log", reworded)])
    served = {
        one["passage"]: one["shares"].get("fix", 0) for one in run_of(api_as(member("rita")), reworded)["evidence"]
    }
    assert any(served.values()) and served == pytest.approx(
        dict(zip(pool.passages, pool.columns[FIX], strict=True)), abs=0.01
    )


def test_a_verified_answer_overrules_a_readers_pin(offices, api, api_as, member):
    rita = api_as(member("rita", offices))
    run = run_of(rita)
    edited(rita, run, on(run, "leave", "pin"))
    own = run_of(api)
    edited(api, own, on(own, "history", "verify"))
    evaluator = Evaluator(offices.live_index(), Clock(600), lambda *_: None)
    (query,) = approvals.with_fixes(dataset.training_queries(evaluator.index, 2**62), evaluator.fixes)
    assert {pk for choice in query.choices for pk in choice.named} == {item(run, "history")["passage"]}


def test_approvals_stand_for_the_right_answers_that_nobody_rated():
    asked = [
        dataset.TrainingQuery("", "", outcome=outcome) for outcome in ["corrected"] * 10 + ["approved"] * 10 + [""]
    ]
    approvals.reweigh(asked, quiet=25)
    assert {query.outcome: query.stands_for for query in asked} == pytest.approx({"corrected": 1, "approved": 2, "": 1})


def test_nudges_serve_as_they_were_tested_are_blind_to_their_own_question_and_go_with_their_feedback(
    offices, api, api_as, member
):
    run = run_of(api)
    child = edited(api, run, on(run, "leave", "pin"))
    refresh.refresh(offices.pk)
    index, leave = offices.live_index(), item(run, "leave")["passage"]
    bench = Evaluator(index, Clock(600), lambda *_: None)
    (pool,) = bench.first_pass(dataset.training_queries(index, 2**62))
    shifts = nudge.fit([pool], 2**62)
    assert not any(pool.features(shifts)[name].any() for name in FEEDBACK_FEATURES)

    release = Release(collection=offices, number=1, state="chosen", encoder=index.encoder, base_reranker=index.reranker)
    release.config = ReleaseConfig(nudge=5.0)
    release.save()
    shifts.store(release, index)
    rita = api_as(member("rita"))
    assert serving.live(index) == release and order(served := run_of(rita))[0] == "leave"
    tested = nudge_feature(shifts.products(pool.vector, LeakageFilter()))
    assert item(served, "leave")["shares"]["feedback"] == pytest.approx(5 * tested[leave], abs=0.01)
    undone(api, child)
    refresh.refresh(offices.pk)
    assert not Nudge.objects.exists() and order(run_of(rita)) == order(run)
