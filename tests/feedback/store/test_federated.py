"""Templates in a search over several collections."""

import pytest
from django.urls import reverse
from django.utils import timezone

from agents import actions as agent_actions
from agents import drafts
from feedback.models import Event, PatternKey, PendingWording, Template
from feedback.store import settlement
from feedback.store.matching import lookup
from search.inference.remote_encoder import PREFIX
from search.models import Run
from tests.feedback.driving import edited, on
from tests.feedback.store.conftest import SECOND, offers, on_run
from tests.feedback.store.shopping import balance, browser_of
from tests.feedback.store.test_offers import LIKE_ODD, ODD, SLOTS, by_hand, matched

TREES = [
    {"source": "oak.md", "title": "Oak", "text": "Oak suits farms. Oak has a price of 70 euros."},
    {"source": "elm.md", "title": "Elm", "text": "Elm suits shops. Elm has a price of 12 euros."},
    {"source": "plans/team.md", "title": "Crew", "text": "Team suits small firms. Team has a price of 30 euros."},
]


@pytest.fixture
def trees(plans, make_collection):
    return make_collection(TREES, slug="trees", public=True)


def asked(api, question, leader=None, **fields):
    reply = api.post(
        "/api/v1/runs/", {"collections": ["notes", "trees"], "question": question, "depth": "fast"} | fields
    )
    assert reply.status_code == 201, reply.content
    if leader:
        Run.objects.filter(pk=reply.json()["id"]).update(collection=leader)
    return reply.json()


@pytest.mark.parametrize(("learn", "earned", "people"), [(True, 6, 1), (False, 0, 0)])
def test_a_use_earns_and_is_measured_unless_the_search_is_private(save, api, rita, trees, learn, earned, people):
    here = save()
    run = asked(rita, SECOND, learn=learn)
    assert len(offers(rita, run)) == 1
    assert f"/runs/{run['id']}/templates/" in browser_of("rita").get(f"/runs/{run['id']}/").text
    edited(rita, rita.post(on_run(run, here)).json(), {"op": "rate", "value": 1})
    settlement.settle(timezone.now())
    assert (balance(api) - 20, api.get(here).json()["measured"]["people"]) == (earned, people)
    assert PatternKey.objects.wordings().exists() == learn


def test_a_use_teaches_the_collection_that_answers_until_its_event_is_erased(save, rita, trees, api_as, member, plans):
    here, sam = save(), api_as(member("sam", plans))
    assert matched("sam", asked(sam, LIKE_ODD)) == []
    assert rita.post(on_run(asked(rita, ODD), here), {"slots": SLOTS}).status_code == 201
    assert matched("sam", asked(sam, LIKE_ODD)) == [{"A": "Team", "B": "Solo"}]
    event = Event.objects.get(kind="template")
    assert (event.collection, event.actor) == (plans, "template")
    assert ODD not in browser_of("olive").get("/c/notes/feedback/?actor=any").text
    browser = browser_of("rita")
    assert ODD in browser.get("/feedback/?actor=template").text
    shown = browser.get("/feedback/").context
    browser.post(reverse("erase-feedback"), {"newest": shown["newest"], "count_events": shown["erasable"]})
    assert matched("sam", asked(sam, LIKE_ODD)) == [] and not PatternKey.objects.wordings().exists()


def test_a_use_whose_answer_cites_nothing_brings_the_question_to_no_collection(rita, trees):
    slots = {"A": "Zyzzyva", "B": "Quokka"}
    steps = [{"op": "rewrite_subquery", "subquery": "q1", "text": "{A} {B} volcanoes"}]
    made = rita.post("/api/v1/templates/", {"title": "Idle", "patterns": ["{A} versus {B}"], "steps": steps}).json()
    here = f"/api/v1/templates/{made['id']}/"
    child = rita.post(on_run(asked(rita, "Zyzzyva or Quokka, which erupts?"), here), {"slots": slots}).json()
    assert child["answer"]["abstained"] and not Run.objects.filter(origin__isnull=False).exists()
    assert not (PatternKey.objects.wordings().exists() or PendingWording.objects.exists())


def test_a_saved_template_names_the_sources_of_one_collection(rita, plans, trees):
    run = asked(rita, "Is Oak cheaper than Basic?")
    searches = {"op": "add_subquery", "text": "Oak price"}, {"op": "filter", "exclude_sources": ["secret-blog.md"]}
    run = edited(rita, run, on(run, "oak.md", "pin"), on(run, "plans/basic.md", "pin"), *searches)
    draft = rita.get(f"/api/v1/runs/{run['id']}/draft/").json()
    assert [step["op"] for step in draft["steps"]] == ["add_subquery", "pin"]
    assert draft["steps"][1]["passage"]["source"] == "oak.md"
    assert "another collection" in browser_of("rita").get(reverse("save-template", args=[run["id"]])).text
    made = rita.post(f"/api/v1/runs/{run['id']}/draft/", draft | {"title": "Oak"}).json()
    assert Template.objects.get(pk=made["id"]).collection == trees


@pytest.mark.parametrize("learn", [True, False])
def test_two_corrections_that_are_alike_make_a_draft_unless_they_are_private(rita, trees, learn):
    for one, other in (("Basic", "Team"), ("Solo", "Grand")):
        first = {"op": "rewrite_subquery", "subquery": "q1", "text": f"{one} price"}
        run = asked(rita, f"Is {one} cheaper than {other}?", learn=learn)
        run = edited(rita, run, first, {"op": "add_subquery", "text": f"{other} price"})
    stored = Run.objects.get(pk=run["id"])
    draft = drafts.draft_for(stored.user, stored)
    assert (draft and draft.spec.searches) == (["{A} price", "{B} price"] if learn else None)
    for enabled in (False, True):
        agent_actions.configure(stored.user, enabled=enabled)
    assert drafts.draft_for(stored.user, stored) is None


def test_a_collection_that_does_not_lead_brings_its_templates_and_wordings(save, rita, trees):
    here = save(visibility="collection")
    by_hand(rita, here)
    assert [offer["slots"] for offer in offers(rita, asked(rita, SECOND, trees))] == [SLOTS]
    assert matched("rita", asked(rita, LIKE_ODD, trees)) == [{"A": "Team", "B": "Solo"}]


def test_steps_name_the_sources_of_the_templates_own_collection(save, rita, plans, trees):
    narrowing = {"op": "filter", "exclude_sources": ["secret-blog.md"]}
    here = save(lambda run: on(run, "plans/team.md", "pin"), narrowing)
    there = on_run(asked(rita, "Is Oak cheaper than Elm?", trees), here)
    assert rita.get(there).json()["skipped"] == []
    child = Run.objects.get(pk=rita.post(there).json()["id"])
    (pinned,) = (passage for applied in child.record.edits for passage in applied.passages)
    assert (child.homes[pinned.document], child.filters.exclude_sources) == (plans.pk, ("secret-blog.md",))


def test_no_pattern_goes_to_an_embedding_server_that_only_some_collections_use(save, rita, plans, trees, monkeypatch):
    save(visibility="collection")
    run, used, resources = asked(rita, SECOND, trees), set(), lookup.assembly.resources

    def watched(index):
        used.add(index.collection_id)
        assert not index.encoder.startswith(PREFIX)
        return resources(index)

    monkeypatch.setattr(lookup.assembly, "resources", watched)
    trees.indexes.update(encoder=f"{PREFIX}one")
    assert matched("rita", run) == [SLOTS] and used == {plans.pk}
    plans.indexes.update(encoder=f"{PREFIX}another")
    assert matched("rita", run) == [SLOTS]
