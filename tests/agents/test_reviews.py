import time

from django.contrib.auth.models import AnonymousUser

from agents.models import Proposal, Review
from agents.review import queue
from feedback import refresh
from feedback.models import AgentWeight, Case, Event, Vote
from feedback.training import dataset
from search.runs import actions, execution
from tests.agents.driving import TOWNS, about, earn, levels, prefer, read, review, reviewed
from tests.feedback.driving import edited, events, on, run_of, undone


def labels(run=None):
    standing = Event.objects.standing().filter(actor="agent", **({"run": run["id"]} if run else {}))
    return {event.source: event.data["grade"] for event in standing}


def misled(api, town):
    """The user closes the cited source at once, and reads the other."""
    run = run_of(api, about(town), style={"length": "short"})
    read(api, run, f"gossip/{town}", 0), read(api, run, f"register/{town}", 200)
    return run


def test_labels_follow_the_signals_are_an_agents_and_yield_to_a_persons(towns, api, api_as, member):
    run = run_of(api, about("Aldby"))
    assert api.get("/api/v1/collections/notes/").json()["pending"] == 0
    assert reviewed(api, run)["outcome"] == "labelled" and labels()["gossip/Aldby"] == 2
    read(api, run, "gossip/Aldby", 0), read(api, run, "register/Aldby", 200)
    assert reviewed(api, run)["proposals"] == []  # it only observes
    assert labels().get("gossip/Aldby") != 2 and labels()["register/Aldby"] == 2
    assert Vote.objects.exists() and not Vote.objects.filter(by_agent=False).exists() and not Case.objects.exists()
    (asked,) = dataset.training_queries(towns.live_index(), 2**62)
    assert "agent" in {each.kind for each in asked.preferences} and not asked.judged

    edited(api, run, on(run, "gossip/Aldby", "label", grade=2), on(run, "register/Aldby", "label", grade=0))
    assert reviewed(api, run)["outcome"] == "corrected" and labels() == {}
    reviewed(rita := api_as(member("rita", towns)), run_of(rita, about("Aldby")))
    (asked,) = dataset.training_queries(towns.live_index(), 2**62)
    assert "agent" in {each.kind for each in asked.choices} - {each.kind for each in asked.preferences}
    assert max(each.weight for each in AgentWeight.objects.all()) < 0.3


def test_to_have_opened_nothing_counts_only_once_there_was_time_to_read(towns, api):
    run_of(api, about("Aldby"))
    queue.hurry(towns.pk, queue.SOON)
    assert "ignored" not in str(Review.objects.get().sheet_data) and not queue.waiting().exists()
    review()
    assert "ignored" in str(Review.objects.get().sheet_data) and Review.objects.get().due is None


def test_an_agent_alone_reveals_no_question_to_the_owner(towns, api, api_as, member):
    rita = api_as(member("rita", towns))
    reviewed(rita, run := run_of(rita, about("Aldby")))
    assert labels() and events(api) == []
    read(rita, run, "gossip/Aldby", 30)
    assert {each["actor"] for each in events(api)} == {"agent", "person"}


def test_each_run_that_may_teach_ends_with_feedback_or_a_reason(towns, api, owner, ask, make_collection):
    def outcome(run):
        review()
        return Review.objects.get(run=run["id"]).outcome

    private = run_of(api, about("Aldby"), learn=False)
    assert api.get(f"/api/v1/runs/{private['id']}/review/").status_code == 404
    visit = actions.ask(actions.Asker(AnonymousUser(), "browser"), towns, about("Aldby"))
    execution.execute(visit)
    assert outcome({"id": visit.pk}) == "visitor"
    assert outcome(run_of(api, about("Aldby"), filters={"sources": ["none"]})) == "no_evidence"
    run = run_of(api, about("Brevik"))
    assert outcome(run) == "labelled"
    api.delete("/api/v1/feedback/?actor=agent")
    read(api, run, "register/Brevik", 100)
    assert outcome(run) == "erased" and labels() == {}
    api.patch("/api/v1/agent/", {"enabled": False})
    assert outcome(run_of(api, about("Corran"))) == "off" and labels() == {} and AgentWeight.objects.get().weight == 0


def test_trust_is_earned_by_stage_from_blind_guesses_and_falls_again(towns, api):
    prefer(api, TOWNS[:3], liked="gossip", disliked="register")
    assert levels(api) == {"plan": "observe", "evidence": "suggest", "answer": "observe"}
    prefer(api, TOWNS[3:])
    assert levels(api)["evidence"] == "observe"


def test_proposals_at_each_stage_have_a_preview_and_become_the_persons_when_accepted(towns, api, api_as, member):
    first = run_of(api, about("Elvas"))
    edited(api, first, {"op": "style", "format": "bullets"})
    review()
    for stage in ("plan", "evidence", "answer"):
        earn(api, stage, count=3)
    double = run_of(api, "How many people live in Gorey, and what do people like in Hovden?")
    plan, *_ = (each for each in reviewed(api, double)["proposals"] if each["stage"] == "plan")
    assert [step["text"] for step in edited(api, double, *plan["edits"])["plan"]] == [
        "How many people live in Gorey",
        "what do people like in Hovden?",
    ]

    run = misled(api, "Aldby")
    proposals = reviewed(api, run)["proposals"]
    (style,) = (each for each in proposals if each["stage"] == "answer")
    best = next(each for each in proposals if each["edits"] == [on(run, "register/Aldby", "label", grade=2)])
    assert best["reason"] == "You read it for a while." and "117" in best["preview"] and best["confidence"] > 0.8
    rita = api_as(member("rita", towns))
    assert rita.get(f"/api/v1/runs/{run['id']}/review/").status_code == 404
    assert rita.post(f"/api/v1/agent/proposals/{style['id']}/dismiss/").status_code == 404
    assert api.post(f"/api/v1/agent/proposals/{style['id']}/dismiss/").status_code == 204
    child = edited(api, run, *best["edits"])
    assert child["answer"]["text"] == best["preview"] and child["edits"][0]["actor"] == "person"
    assert not {best["id"], style["id"]} & {each["id"] for each in reviewed(api, child)["proposals"]}
    assert [Proposal.objects.get(pk=each["id"]).agreed for each in (best, style)] == [True, False]


def test_a_suggestion_that_was_accepted_and_undone_does_not_come_back(towns, api):
    earn(api, "evidence", count=3)
    run = misled(api, "Aldby")
    edits = [on(run, "register/Aldby", "label", grade=2)]
    (suggested,) = (each for each in reviewed(api, run)["proposals"] if each["edits"] == edits)
    back = undone(api, edited(api, run, *edits))
    at_once = api.get(f"/api/v1/runs/{back['id']}/review/").json()
    assert edits not in [each["edits"] for said in (at_once, reviewed(api, back)) for each in said["proposals"]]
    assert Proposal.objects.get(pk=suggested["id"]).agreed is False and "register/Aldby" not in labels(run)


def test_the_inbox_suggests_what_the_asker_went_on_to_read(towns, api, api_as, member):
    rita = api_as(member("rita", towns))
    run = run_of(rita, about("Aldby"), style={"length": "short"})
    read(rita, run, "register/Aldby", 200)
    edited(rita, run, {"op": "rate", "value": -1})
    review()
    refresh.refresh(towns.pk)
    (waiting,) = api.get("/api/v1/collections/notes/inbox/").json()["results"]
    assert [each["source"] for each in waiting["passages"] if each["suggested"]] == ["register/Aldby"]
    assert waiting["passages"][0]["suggested"]


def test_it_applies_only_with_trust_and_permission_and_an_undo_counts_against_it(towns, api):
    earn(api, "evidence")
    assert reviewed(api, misled(api, "Aldby"))["applied"] is None
    api.patch("/api/v1/agent/", {"may_apply": True})
    assert levels(api)["evidence"] == "apply"
    said = reviewed(api, run := misled(api, "Brevik"))
    version = api.get(f"/api/v1/runs/{said['applied']}/").json()
    assert (said["outcome"], version["parent"], version["edits"][0]["actor"]) == ("applied", run["id"], "agent")
    assert "217" in version["answer"]["text"] and not Case.objects.filter(question=run["question"]).exists()
    api.post(f"/api/v1/runs/{version['id']}/signals/", {"kind": "copy"})
    review()
    assert "copied" not in str(Review.objects.get(run=run["id"]).sheet_data)  # it was not the first answer's source
    assert undone(api, version)["answer"] == run["answer"]
    assert reviewed(api, run)["applied"] is None and "register/Brevik" not in labels(run)
    assert Proposal.objects.exclude(applied=[]).get().agreed is False
    assert levels(api)["evidence"] == "suggest"


def test_it_asks_seldom_and_only_where_it_would_learn_more_than_lately(towns, api):
    def questions():
        return [each for each in reviewed(api, run_of(api, "Who lives in Hovden?"))["proposals"] if each["question"]]

    assert not any(questions() for _ in range(4))
    Review.objects.update(worth=9)
    assert not questions()
    Review.objects.update(worth=0)
    assert len(questions()) == 1
    Review.objects.update(worth=0)
    assert not questions()


def test_a_worker_reviews_a_search_by_itself(towns, api, worker):
    run, deadline = run_of(api, about("Aldby")), time.monotonic() + 120
    while api.get(f"/api/v1/runs/{run['id']}/review/").json()["pending"] and time.monotonic() < deadline:
        time.sleep(0.2)
    assert labels(run)


def test_hurrying_ends_while_searches_go_on(towns, api, monkeypatch):
    attempt, more = queue._attempt, iter(TOWNS[1:4])

    def as_another_search_ends(*arguments):
        attempt(*arguments)
        run_of(api, about(next(more)))

    run_of(api, about(TOWNS[0]))
    monkeypatch.setattr(queue, "_attempt", as_another_search_ends)
    queue.hurry(towns.pk, queue.SOON)
    assert (Review.objects.count(), queue.waiting().count()) == (2, 1)
