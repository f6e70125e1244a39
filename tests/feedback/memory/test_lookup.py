import time

from django.contrib.auth.models import AnonymousUser

from feedback import actions, refresh
from feedback.models import LoggedQuery, Memory
from search.core import edits as v
from search.index import lifecycle
from search.ingest import worker
from search.runs import actions as runs
from search.runs import execution
from tests.feedback.driving import STAFF, edited, item, on, order, run_of, undone
from tests.search.samples import OFFICES, sources

TOOLS = "chisel plane saw hammer drill file clamp lathe anvil rasp".split()


def test_a_grade_counts_at_once_for_everyone_on_similar_questions_only(offices, api, api_as, member):
    run, rita = run_of(api), api_as(member("rita", offices))
    child = edited(api, run, on(run, "leave", "label", grade=2))
    again = run_of(api, "How many people work at the Oslo office?")
    assert item(again, "leave")["shares"]["feedback"] > 1
    assert "feedback" not in item(run_of(api, "Who founded Nordlys Tools?"), "leave")["shares"]
    refresh.refresh(offices.pk)
    assert 0 < item(run_of(rita), "leave")["shares"]["feedback"] < item(again, "leave")["shares"]["feedback"]
    undone(api, child)
    assert run_of(api)["evidence"] == run["evidence"] == run_of(rita)["evidence"]


def test_the_same_question_gets_the_corrected_plan_and_sources(offices, api, api_as, member):
    run = run_of(api)
    child = edited(api, run, on(run, "oslo", "exclude"), on(run, "bergen", "label", grade=2))
    child = edited(api, child, on(run, "bergen", "move_passage", position=2))  # does not overrule the grade
    edited(api, child, {"op": "add_subquery", "text": "How many days of paid holiday?"})
    again = run_of(api)
    assert len(again["plan"]) == 2 and "plan" in {fix["kind"] for fix in again["fixes"]}
    assert (
        all(word in again["answer"]["text"] for word in ("Bergen", "27 days")) and "55" not in again["answer"]["text"]
    )
    assert len(run_of(api, run["question"].lower().rstrip("?"))["plan"]) == 2
    assert len(run_of(api_as(member("rita", offices)))["plan"]) == 2
    assert len(run_of(api, "How many people work in the Bergen office?")["plan"]) == 1


def test_feedback_outlives_a_changed_document_and_a_new_index(offices, api, add):
    run = run_of(api)
    edited(api, run, on(run, "leave", "label", grade=2))
    add(offices, [OFFICES[2] | {"text": "Read this first. " + OFFICES[2]["text"]}])
    lifecycle.reconsider(offices.pk, force=True)
    worker.drain(offices.pk, 600)
    refresh.refresh(offices.pk)
    assert item(run_of(api), "leave")["shares"]["feedback"] > 1
    assert order(edited(api, run, on(run, "history", "pin")))[0] == "history"  # and an old run can still be edited


def test_a_new_index_renews_the_terms_of_logged_questions(offices, api):
    run = run_of(api, "Is KB-4417 about the Oslo office?")
    edited(api, run, on(run, "oslo", "pin"))
    refresh.refresh(offices.pk)
    LoggedQuery.objects.update(terms={"kb-4417": 1.0})
    lifecycle.reconsider(offices.pk, force=True)
    worker.drain(offices.pk, 600)
    refresh.refresh(offices.pk)
    assert LoggedQuery.objects.get().terms.keys() == {"kb4417", "kb", "4417", "oslo", "offic"}


def test_a_visitors_feedback_stays_with_them(offices):
    def asked(visitor):
        run = runs.ask(runs.Asker(AnonymousUser(), visitor), offices, STAFF)
        execution.execute(run)
        return run

    run = asked("one")
    actions.correct(runs.Asker(AnonymousUser(), "one"), run, [v.Exclude(passage=run.record.evidence[0].passage.id)])
    refresh.refresh(offices.pk)
    Memory.objects.update(proof={"support": 2, "objection": 2})
    assert sources(asked("one"))[0] != "oslo" and sources(asked("two"))[0] == "oslo"


def test_a_worker_shares_feedback_that_predicts_other_feedback(make_collection, api, api_as, member, worker):
    stock = [
        {"source": f"old {t}", "text": f"The price of the {t} is given in this old {t} price list."} for t in TOOLS
    ]
    current = [{"source": f"new {t}", "text": f"Today one pays twelve crowns for a {t}."} for t in TOOLS]
    notes = make_collection(stock + current)
    rita, sam = api_as(member("rita", notes)), api_as(member("sam", notes))
    assert order(run_of(rita, "The price of a saw?", depth="fast"))[0] == "old saw"
    for tool in TOOLS:
        for voter, question in ((api, f"What is the price of the {tool}?"), (sam, f"{tool} price")):
            run = run_of(voter, question, depth="fast", limit=20)
            edited(voter, run, on(run, f"old {tool}", "label", grade=0), on(run, f"new {tool}", "label", grade=2))
    deadline = time.monotonic() + 120
    while api.get("/api/v1/collections/notes/").json()["pending"]:
        assert time.monotonic() < deadline
        time.sleep(0.2)
    assert order(run_of(rita, "The price of a saw?", depth="fast"))[0] == "new saw"


def test_a_corrected_answer_is_offered_while_its_sources_are_unchanged(offices, api, api_as, member, add):
    def offers(client):
        return client.get(f"/api/v1/runs/{run_of(client)['id']}/offers/").json()

    run, rita, sam = run_of(api), api_as(member("rita", offices)), api_as(member("sam"))
    rewrite = {"op": "rewrite_sentence", "sentence": run["answer"]["sentences"][0]["id"]}
    edited(sam, run, rewrite | {"text": "A stranger was here."})
    assert offers(rita) == []
    edited(api, run, rewrite | {"text": "It has 56 now."})
    (offer,) = offers(rita)
    assert not offer["own"] and offers(api)[0]["own"]
    assert offer["changes"] == [{"before": run["answer"]["sentences"][0]["text"], "after": "It has 56 now."}]
    assert "It has 56 now." in edited(rita, run_of(rita), *offer["edits"])["answer"]["text"]
    edited(api, run_of(api), {"op": "flag_sentence", "sentence": "s1", "reason": "My secret reason"})
    assert offers(api_as(member("tom")))[0]["edits"] == [{"op": "flag_sentence", "sentence": "s1"}]
    add(offices, [OFFICES[0] | {"text": OFFICES[0]["text"].replace("Fridays", "Mondays")}])
    assert offers(rita) == []
