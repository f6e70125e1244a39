"""A restricted document is planted, and then looked for on every path."""

import json
from datetime import timedelta

from django.test import Client

from agents.models import Review
from agents.review import queue
from search.index.corpus import PostgresCorpus
from search.inference.chat.server import Server
from search.models import Role, Run
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from search.runs import language_model
from tests.feedback.driving import edited, order, run_of
from tests.people import world
from tests.people.routes import routes, said
from tests.people.world import BASE, QUESTION, SECRET, SOURCE
from tests.search.inference.chat.scripted import ScriptedServer
from tests.search.samples import OFFICES

LOOKING = {"q": "Oslo", "missing": "office sold", "old": 1, "version": 1}
TELLING = {
    "c/<slug:slug>/documents/<int:document_id>/original/",
    "api/v1/collections/<slug:slug>/jobs/",
    "runs/<uuid:run_id>/debug/",
    "runs/<uuid:run_id>/events/",
    "api/v1/runs/<uuid:id>/missing/",
    "store/<int:template_id>/",
    "accounts/export/",
    "feedback/",
}


def looked_at(client, names, runs, only=None):
    """Each page and API route, by its pattern, with what it says. Those of a run are read for each run."""
    for route in (each for each in routes() if not only or each.pattern in only):
        if "get" in route.methods and not route.pattern.startswith(("admin/", "api/v1/schema/")):
            for run in runs if "runs/<" in route.pattern else runs[:1]:
                path = route.path(names | {"run_id": run, "runs/id": run})
                searched = "missing/" in path or "debug/" in path
                response = client.get(path, LOOKING if searched else None)
                assert response.status_code < 500, path
                yield route.pattern, said(response)
    for path in ("/feedback/?export=csv", "/api/v1/feedback/?export=jsonl"):
        yield path, said(client.get(path))


def showing(pages):
    return {pattern for pattern, text in pages if SECRET.search(text)}


def test_it_surfaces_by_no_path(make_collection, api, api_as, owner, person, signed_in, runs_at_once):
    notes = make_collection(OFFICES[:2], public=True)
    secret = world.plant(notes, api)
    cleo = person("cleo", notes, Role.CONTRIBUTOR)
    hers, browser = api_as(cleo), signed_in(cleo)
    own, template = world.use_everything(notes, hers)
    (linked, *_), _ = world.use_everything(notes, api, "Oslo canteen")
    typed = run_of(api, QUESTION, filters={"sources": [SOURCE, "oslo"]})
    replanned = edited(api, typed, {"op": "add_subquery", "text": "Zebrafinch Holdings"})["id"]
    filtered = edited(api, typed, {"op": "filter", "sources": [SOURCE]})["id"]
    repeated = {"edits": [{"op": "rate", "value": -1}]}
    assert SECRET.search(said(hers.post(f"/api/v1/runs/{own[3]}/edits/", repeated)))
    restrict(notes, "elsewhere", Audience())
    names = world.names_in(notes, own[0], template)

    # The search for it can succeed.
    assert showing(looked_at(browser, names, own[:1], TELLING)) >= TELLING

    assert api.post(f"{BASE}restrictions/", {"source": "board/", "prefix": True}).status_code == 201
    assert showing(looked_at(browser, names, [own[0], own[2], filtered])) == set()
    links = (f"/runs/{run}/{page}" for run in (linked, replanned) for page in ("", "debug/", "compare/"))
    assert showing((path, said(Client().get(path))) for path in links) == set()

    # Nor does anything new bring it back.
    replies = [hers.post(path, body, headers={"Accept": "application/json"}) for path, body in world.asking(linked)]
    for question in ("Summarise the latest document", "What will the buyer of the Oslo office pay?", "Zebrafinsh?"):
        replies.append(hers.post("/api/v1/runs/", {"collection": "notes", "question": question, "depth": "deep"}))
    fresh = replies[0].json()["id"]
    replies += [
        browser.post(f"/runs/{own[1]}/", {"question": "And when?"}, follow=True),
        browser.post(f"/runs/{filtered}/again/", follow=True),
        hers.post(f"/api/v1/runs/{edited(hers, {'id': own[0]}, {'op': 'rate', 'value': 1})['id']}/undo/"),
        hers.post(f"/api/v1/runs/{linked}/edits/", {"edits": [{"op": "cut", "position": 2}]}),
        hers.post(f"/api/v1/runs/{own[3]}/edits/", repeated),
        hers.get(f"/api/v1/runs/{fresh}/offers/"),
        hers.get(f"/api/v1/runs/{fresh}/templates/{template}/"),
        hers.post(f"/api/v1/runs/{fresh}/templates/{template}/"),
        hers.post(f"/api/v1/templates/{template}/forks/"),
    ]
    assert [each.request["PATH_INFO"] for each in replies if SECRET.search(said(each))] == []
    assert [(each.request["PATH_INFO"], each.status_code) for each in replies if each.status_code >= 400] == []
    pin = {"op": "pin", "passage": secret.passages.get().pk}
    for run in (fresh, linked):
        assert hers.post(f"/api/v1/runs/{run}/edits/", {"edits": [pin]}).status_code == 400
    assert hers.delete(f"{BASE}documents/{secret.pk}/").status_code == 404

    # Her agent reviews her old runs again, and nothing that is stored from now on holds it.
    queue.ask_for(Review.objects.filter(user=cleo))
    queue.hurry(notes.pk, timedelta(hours=1))
    later = Run.objects.filter(user=cleo, created__gte=Run.objects.get(pk=fresh).created)
    assert not SECRET.search(json.dumps(list(later.values_list("record_data", "filter_data"))))

    # The owner never lost it, and the stored runs are whole once she may see it again.
    assert order(run_of(api, QUESTION))[0] == SOURCE
    api.post(f"{BASE}restrictions/", {"source": "board/", "prefix": True, "users": ["cleo"]})
    assert SECRET.search(hers.get(f"/api/v1/runs/{own[1]}/").json()["answer"]["text"])

    # A template knows it by its old name.
    notes.documents.filter(pk=secret.pk).update(source="vault/moved.md")
    restrict(notes, "vault/", Audience(), prefix=True)
    assert showing(looked_at(browser, names, own[:1], {"store/<int:template_id>/"})) == set()


def test_a_language_model_neither_reads_it_nor_repeats_it(make_collection, api, api_as, person):
    notes = make_collection(OFFICES[:1], methods={"planner": "rules"})
    secret = world.plant(notes, api, restricted_to="{}")
    rita = api_as(person("rita", notes))
    # It cites the open document for what it read in the other.
    with ScriptedServer(default="The Oslo office opened in 1998 beside the harbour, unlike Zebrafinch [2].") as model:
        language_model.connect(Server("test-model", model.url))
        linked = run_of(api, QUESTION, depth="fast")
        linked = edited(api, linked, {"op": "cut", "position": 2})
        assert SECRET.search(linked["answer"]["text"])
        assert SECRET.search(model.requests[-1].prompt)
        seen = rita.get(f"/api/v1/runs/{linked['id']}/").json()
        assert not SECRET.search(json.dumps([seen, rita.get(f"/api/v1/runs/{linked['id']}/explanation/").json()]))
        assert "not shared with you" in seen["notices"][-1]

        model.requests.clear()
        model.default = "The Oslo office opened in 1998 beside the harbour [1]."
        edited(rita, seen, {"op": "style", "length": "short"})
        assert model.requests
        assert not any(SECRET.search(request.prompt) for request in model.requests)

    # Its words count for nothing in a score.
    whole, screened = (PostgresCorpus(notes.live_index(), frozenset(each)) for each in ((), [secret.pk]))
    assert whole.idf(["zebrafinch", "oslo"]).keys() == {"zebrafinch", "oslo"}
    assert screened.idf(["zebrafinch", "oslo"]) == {"oslo": whole.idf(["harbour"])["harbour"]}

    # Deleting it does not bring back what was written about it.
    assert api.delete(f"{BASE}documents/{secret.pk}/").status_code == 204
    assert not SECRET.search(json.dumps(rita.get(f"/api/v1/runs/{linked['id']}/").json()))
