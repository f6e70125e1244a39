"""Nothing crosses to someone without access, and what is deleted goes from federated runs too."""

import json

from django.test import Client

from feedback.models import Event, GlossaryEntry
from search.collections import actions as collections
from search.inference.chat.server import Server
from search.models import Role, Run
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from search.runs import language_model
from tests.federation.driving import BOTH, ask_all, chat, logged_in, tool
from tests.feedback.driving import edited, item, on
from tests.people.routes import routes, said
from tests.people.world import QUESTION, SECRET, SOURCE, TEXT
from tests.search.inference.chat.scripted import ScriptedServer
from whetstone.accounts import erasure

MIXED = "When did the Oslo office open beside the harbour, and who will the Oslo office be sold to?"
PLANTED = {"source": SOURCE, "title": "Nightjar", "text": TEXT.partition("\n\n")[2]}


def stored(runs):
    return json.dumps(list(runs.values_list("record_data", "filter_data", "style_data")))


def told(collection):
    """All that it has logged."""
    return stored(collection.runs.filter(learn=True)) + str([*Event.objects.filter(collection=collection).values()])


def leaking(client, runs):
    """The routes of those runs, and of the open collection, that tell the secret."""
    paths = ["/", "/all/", "/all/sources/?collections=board&collections=notes", "/history/", "/accounts/export/"]
    for route in routes():
        if "get" in route.methods and route.names == ["slug"]:
            paths.append(route.path({"slug": "notes"}))
        elif "get" in route.methods and "runs/<" in route.pattern and len(route.names) == 1:
            paths += (route.path({"run_id": run, "id": run}) + "?q=sold&missing=sold" for run in runs)
    responses = {path: client.get(path) for path in paths}
    assert [path for path, response in responses.items() if response.status_code >= 500] == []
    return [path for path, response in responses.items() if SECRET.search(said(response))]


def test_a_closed_collection_shows_by_no_path(notes, make_collection, api, api_as, owner, person, signed_in):
    board = make_collection([PLANTED], slug="board", name="Kestrel board")
    GlossaryEntry.objects.create(collection=board, state="accepted", term="sold", key="sold", meaning="Nightjar deal")
    first = ask_all(api, MIXED, filters={"sources": [SOURCE, "oslo", "bergen"]})
    pinned = edited(api, first, on(first, "bergen", "pin"), {"op": "add_subquery", "text": "Zebrafinch Holdings"})
    written = {"op": "write_answer", "text": "Zebrafinch.", "passages": [item(first, SOURCE)["passage"]]}
    runs = [first, pinned, edited(api, pinned, written), ask_all(api, "And why?", session=first["session"])]
    ids = [run["id"] for run in runs]
    assert logged_in(MIXED) == {"notes", "board"}
    Run.objects.filter(pk__in=ids).update(collection=notes)  # so that every link opens for its readers
    assert leaking(signed_in(owner), ids[:1])

    # The open collection has been told nothing of it, so neither has another of its owners.
    assert not SECRET.search(told(notes))
    otto = person("otto", notes, Role.OWNER)
    browser, his = signed_in(otto), api_as(otto)
    assert browser.get(f"/runs/{ids[0]}/").status_code == 200
    assert leaking(browser, ids) == []

    replies = [
        ask_all(his, QUESTION),
        edited(his, first, {"op": "cut", "position": 2}),
        chat(his, "@all", QUESTION).json(),
        tool(his, "ask", question="And for what price?", follows=ids[0]),
    ]
    assert not SECRET.search(json.dumps(replies) + stored(Run.objects.filter(user=otto)))
    pin = {"edits": [on(first, SOURCE, "pin")]}
    assert his.post(f"/api/v1/runs/{ids[0]}/edits/", pin).status_code == 400
    assert Client().get(f"/runs/{ids[0]}/").status_code == 302


def test_a_restriction_holds_and_so_does_the_loss_of_a_membership(rita, policies, add, api_as, signed_in):
    add(policies, [PLANTED])
    hers = api_as(rita)
    run = ask_all(hers, MIXED)
    assert SECRET.search(json.dumps(run))
    restrict(policies, SOURCE, Audience())
    assert not SECRET.search(json.dumps([ask_all(hers, QUESTION), hers.get(f"/api/v1/runs/{run['id']}/").json()]))
    policies.restrictions.all().delete()
    policies.memberships.all().delete()
    assert ask_all(hers, QUESTION)["collections"] == ["notes"]
    assert leaking(signed_in(rita), [run["id"]]) == []


def test_a_models_sentence_stays_out_of_the_other_collections_log(notes, make_collection, api):
    make_collection([PLANTED], slug="board")
    mixed = "The Oslo office opened in 1998 beside the harbour, unlike Zebrafinch [1][2]."
    with ScriptedServer(default=mixed) as model:
        language_model.connect(Server("test-model", model.url))
        run = ask_all(api, MIXED, depth="fast")
        run = edited(api, run, on(run, "oslo", "pin"), on(run, SOURCE, "pin"))
        assert SECRET.search(run["answer"]["text"])
        edited(api, run, {"op": "rate", "value": -1})
    assert Event.objects.filter(collection=notes, kind="rate").exists()
    assert not SECRET.search(told(notes))


def test_deleting_a_collection_takes_its_words_out_of_the_others_runs(notes, make_collection, api):
    board = make_collection([PLANTED], slug="board")
    run = ask_all(api, "When did the Oslo office open beside the harbour?")
    assert (run["collection"], bool(SECRET.search(json.dumps(run)))) == ("notes", True)
    ask_all(api, QUESTION)
    collections.delete(board)
    assert not SECRET.search(stored(Run.objects.all()))
    assert "1998" in api.get(f"/api/v1/runs/{run['id']}/").json()["answer"]["text"]


def test_deleting_the_question_or_the_account_clears_every_collection(rita, api_as, signed_in):
    hers = api_as(rita)

    def corrected():
        run = ask_all(hers, BOTH)
        edited(hers, run, on(run, "oslo", "pin"), on(run, "leave", "pin"))
        assert Event.objects.values("collection").distinct().count() == 2
        return run

    assert hers.delete(f"/api/v1/runs/{corrected()['id']}/").status_code == 204
    assert not (Run.objects.exists() or Event.objects.exists())
    run = corrected()
    assert run["id"] in said(signed_in(rita).get("/accounts/export/"))
    erasure.erase(rita, "rita")
    assert not (Run.objects.exists() or Event.objects.exists())
