import datetime
import os
import random
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from django.core.management import call_command
from django.db import transaction
from django.test import Client
from django.utils import timezone

from feedback import refresh
from feedback.log import erasing
from feedback.models import Event, Release, Training, TrainingConfig
from feedback.releases import actions
from feedback.schemas.release_config import ReleaseConfig
from feedback.schemas.training_report import Report
from feedback.training import approvals, dataset, job, schedule
from feedback.training.budget import Clock
from feedback.training.dataset import TrainingQuery
from feedback.training.offline_eval import Evaluator
from tests.feedback.driving import edited, on, order, run_of
from tests.feedback.training.conftest import TOOLS, UNASKED, question
from whetstone.accounts.actions import create_token

HERE = "/api/v1/collections/notes"


def states(api):
    return {each["number"]: each["state"] for each in api.get(f"{HERE}/releases/").json()["results"]}


def test_feedback_becomes_a_release_that_helps_new_questions_and_rolls_back(shop, teach, train, api, owner, capsys):
    before = run_of(api, question("broom"), learn=False)
    assert order(before)[0] == "index broom"
    teach(tools=TOOLS[:5])
    assert (train()["verdict"], train()["more_needed"]) == ("too_little", 15)
    teach(tools=TOOLS[5:])
    call_command("train", "--collection", "notes")
    assert "Release 1 is live." in capsys.readouterr().out
    after = run_of(api, question("broom"), learn=False)
    assert order(after)[0] == "page broom" and after["release"] != before["release"]
    assert sum(after["evidence"][0]["shares"].values()) == pytest.approx(after["evidence"][0]["score"])
    assert train()["release"] is None  # the same feedback proves nothing twice

    client = Client()
    client.force_login(owner)
    page = client.get("/c/notes/training/").text
    assert "100% of questions get the right source first. With no feedback it would be 0%." in page
    assert "Release 1 is live" in page and "(95%)" in page and "2 → 1" in page
    client.post("/c/notes/training/releases/0/")
    back = run_of(api, question("broom"), learn=False)
    assert "Nights <b>+0</b>" in client.get("/c/notes/training/").text
    assert (back["release"], states(api)) == (before["release"], {0: "live", 1: "earlier"})
    assert order(back)[:2] == order(before)[:2] == ["index broom", "page broom"]
    assert train()["verdict"] == "better" and states(api) == {0: "live", 1: "earlier", 2: "waiting"}


def test_the_tab_asks_for_one_number_of_questions(shop, teach, train, owner, client):
    client.force_login(owner)
    teach(tools=TOOLS[:3])
    assert train()["more_needed"] == 17
    assert set(re.findall(r"at least (\d+ more \w+)", client.get("/c/notes/training/").text)) == {"17 more questions"}
    teach(tools=TOOLS[3:19])
    assert set(re.findall(r"at least (\d+ more \w+)", client.get("/c/notes/training/").text)) == {"1 more question"}


def test_corrections_alone_are_weighed_against_the_answers_that_nobody_faulted(shop, api, monkeypatch):
    monkeypatch.setattr("feedback.actions.is_rewording", lambda *questions: False)  # all of the shop's look alike
    for tool in TOOLS[:20]:
        run = run_of(api, question(tool))
        edited(api, run, on(run, f"page {tool}", "pin"))
    quiet = [f"How many dollars does a new {tool} cost in our shop?" for tool in TOOLS[20:24]]
    for asked in quiet:
        run_of(api, asked)
    run_of(api, "How many dollars does a new broom cost in our shop?", learn=False)
    edited(api, run_of(api, "How many dollars does a new torch cost in our shop?"), {"op": "rate", "value": -1})
    run_of(api, "How many dollars does a new hoe cost?", filters={"sources": ["page hoe"]})
    erased = edited(api, run_of(api, "How many dollars does a new awl cost in our shop?"), {"op": "rate", "value": -1})
    erasing.erase(Event.objects.filter(run=erased["id"]))
    index = shop.live_index()
    evaluator = Evaluator(index, Clock(600), lambda *_: None)
    asked = approvals.with_fixes(dataset.training_queries(index, 2**62), evaluator.fixes)
    older = [TrainingQuery(str(at), "", asked[0].choices, outcome="approved") for at in range(30)]
    tuned = ReleaseConfig(query_encoder="tuned", cross_fitted=True)

    def unfaulted(queries, live):
        balanced = approvals.balanced(shop, evaluator.base_resources.corpus, queries, live)
        return {query.text for query in balanced if query.outcome == "unfaulted"}

    assert unfaulted(asked, ReleaseConfig()) == set(quiet) and not unfaulted([*asked, *older], ReleaseConfig())
    assert unfaulted([*asked, *older], tuned) == set(quiet)  # the older ones cannot test it


def test_a_release_is_withdrawn_when_several_people_turn_against_it(shop, api, api_as, member):
    def ask(person, tools, rating=0):
        for tool in tools:
            run = run_of(person, question(tool), depth="fast")
            if rating:
                edited(person, run, {"op": "rate", "value": rating})
        refresh.refresh(shop.pk)

    rita = api_as(member("rita", shop))
    ask(api, TOOLS[:10])
    with transaction.atomic():
        actions.publish(shop.live_index(), None, ReleaseConfig(fusion={"words": 2}), Report("better"))
    ask(api, TOOLS[:1], -1), ask(rita, TOOLS[:7], -1)
    assert states(api) == {0: "earlier", 1: "live"}
    ask(api, TOOLS[1:5], -1)
    assert states(api) == {0: "live", 1: "earlier"} and api.get(f"{HERE}/releases/").json()["results"][0]["withdrawn"]
    with transaction.atomic():
        again = actions.publish(
            shop.live_index(), Release.objects.get(number=0), ReleaseConfig(nudge=1), Report("better")
        )
    assert again.state == "waiting"
    api.post(f"{HERE}/releases/1/promote/")
    ask(api, TOOLS[:1], -1)
    assert states(api)[1] == "live"


def test_random_labels_promote_nothing(teach, train, api):
    chance = random.Random(0)
    likes = {tool: chance.choice(("index", "page")) for tool in TOOLS}
    teach(likes.get)
    assert (train()["verdict"], states(api)) == ("no_gain", {})


def test_a_pinned_question_holds_a_release_back_and_the_owner_may_want_a_say(shop, teach, train, api, api_as, member):
    run = run_of(api, question("broom"))
    pin = api.post(f"{HERE}/pinned/", {"run": edited(api, run, on(run, "index broom", "pin"))["id"]}).json()
    api.delete("/api/v1/feedback/")
    teach()
    held = train(parts=["ranker"])
    assert (held["verdict"], held["parts"][0]["fate"], states(api)) == ("guard_loss", "held_back", {})
    assert question("broom") in held["summary"]

    api.delete(f"{HERE}/pinned/{pin['id']}/")
    api.patch(f"{HERE}/training-settings/", {"policy": "approval"})
    assert train()["verdict"] == "better" and states(api) == {0: "live", 1: "waiting"}
    rita = api_as(member("rita", shop))
    for route in ("trainings/", "releases/1/promote/", "releases/1/reject/", "pinned/"):
        assert rita.post(f"{HERE}/{route}").status_code == 403
    assert order(run_of(rita, question("torch")))[0] == "index torch"
    assert api.post(f"{HERE}/releases/1/promote/").json()["state"] == "live"
    assert order(run_of(rita, question("torch")))[0] == "page torch"
    assert api.post(f"{HERE}/releases/1/reject/").status_code == 400


def test_a_release_on_trial_goes_live_when_its_picks_are_opened(shop, teach, train, api, api_as, member):
    TrainingConfig.objects.create(collection=shop, policy="trial")
    teach()
    api_rita = api_as(member("rita", shop))
    assert train()["verdict"] == "better" and states(api) == {0: "live", 1: "trial"}
    teach(tools=UNASKED[:1])
    schedule.ask_for_tonights(timezone.now() + datetime.timedelta(1))
    assert api.post(f"{HERE}/trainings/", {}).status_code == 400 and not schedule.due().exists()
    api.delete("/api/v1/feedback/")
    firsts = set()
    for tool in TOOLS[:16]:
        assert "+" not in run_of(api_rita, question(tool), learn=False)["release"]
        run = run_of(api_rita, question(tool))
        firsts.add(order(run)[0].split()[0])
        assert order(edited(api_rita, run, {"op": "cut", "position": 3})) == order(run)
        opened = {"kind": "open_citation", "passage": on(run, f"page {tool}", "")["passage"]}
        api_rita.post(f"/api/v1/runs/{run['id']}/signals/", opened)
    refresh.refresh(shop.pk)
    assert firsts == {"index", "page"} and states(api) == {0: "earlier", 1: "live"}


def test_a_night_trains_once_what_is_new_and_makes_up_for_a_missed_one(shop, teach):
    now = timezone.now()
    teach(tools=TOOLS[:1])
    schedule.ask_for_tonights(now)
    assert not Training.objects.exists()
    TrainingConfig.objects.create(collection=shop, nightly=False)
    schedule.ask_for_tonights(now + datetime.timedelta(days=3))
    assert not Training.objects.exists()
    TrainingConfig.objects.update(nightly=True)
    for days in (3, 3, 4):
        schedule.ask_for_tonights(now + datetime.timedelta(days))
        job.work(shop.pk)
    assert Training.objects.get().nightly


def test_an_answer_that_is_verified_without_an_event_starts_a_night(shop, api):
    assert api.post(f"{HERE}/pinned/", {"question": question("broom"), "text": "Nine dollars."}).status_code == 201
    schedule.ask_for_tonights(timezone.now() + datetime.timedelta(1))
    assert Training.objects.get().nightly


def test_a_killed_or_doubled_job_changes_nothing_and_no_search_fails_in_a_swap(shop, teach, api, owner, worker, server):
    teach()
    first, second = (api.post(f"{HERE}/trainings/", {}).json() for _ in range(2))
    assert first["id"] == second["id"]
    _until(lambda: Training.objects.get().step)
    for child in psutil.Process(worker.pid).children():
        os.kill(child.pid, signal.SIGKILL)
    assert states(api) == {} and api.get(f"{HERE}/").json()["pending"]

    headers, body = {"Authorization": f"Bearer {create_token(owner)}"}, {"collection": "notes", "learn": False}
    replies, going = [], [True]

    def search():
        with httpx.Client(headers=headers, trust_env=False, timeout=120) as client:
            while going:
                replies.append(client.post(f"{server}/api/v1/runs/", json=body | {"question": question("broom")}))
                time.sleep(0.05)

    def is_served(source):
        return replies and order(replies[-1].raise_for_status().json())[0] == source

    with ThreadPoolExecutor() as pool:
        searching = pool.submit(search)
        try:
            _until(lambda: job.work(shop.pk) and not schedule.due().exists())
            _until(lambda: is_served("page broom"))
            actions.choose(Release.objects.get(number=0))
            _until(lambda: is_served("index broom"))
        finally:
            going.clear()
        searching.result()
    assert {reply.status_code for reply in replies} == {201}
    assert (Training.objects.get().attempts, Release.objects.count()) == (2, 2)


def test_a_job_that_is_stopped_publishes_nothing(shop, teach, api):
    teach()
    api.post(f"{HERE}/trainings/", {})
    job.work(shop.pk, lambda step, share: step == "testing" and api.delete(f"{HERE}/trainings/"))
    assert (Training.objects.get().report.verdict, states(api)) == ("stopped", {})


def test_a_job_that_keeps_dying_ends_as_failed(shop, train):
    Training.objects.create(collection=shop, status="running", attempts=job.MOST_ATTEMPTS)
    assert "stopped again and again" in train()["summary"]


def _until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
