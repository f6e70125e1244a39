"""A correction goes to the collection that it concerns, and each collection's own corrections are served."""

import pytest
from django.utils import timezone

from feedback.models import Event, Fix, InboxEntry, Release
from feedback.refresh import refresh
from tests.federation.driving import BOTH, HOLIDAY, ask_all, logged_in
from tests.feedback.driving import STAFF, edited, item, on, order, run_of, undone


def corrections():
    return sorted(Event.objects.standing().filter(kind__in=["pin", "exclude"]).values_list("collection__slug", "kind"))


def test_each_goes_to_its_sources_collection_with_the_role_held_there(rita, api_as, api):
    hers = api_as(rita)
    run = ask_all(hers, HOLIDAY)
    pinned = edited(hers, run, on(run, "bergen", "pin"))
    excluded = edited(hers, pinned, on(run, "history", "exclude"))
    assert corrections() == [("notes", "pin"), ("policies", "exclude")]
    assert dict(Fix.objects.values_list("collection__slug", "shared")) == {"notes": False, "policies": True}
    assert [fix["kind"] for fix in ask_all(api, HOLIDAY)["fixes"]] == ["exclusion"]
    assert undone(hers, undone(hers, excluded))["edits"] == []
    assert corrections() == []
    assert not Fix.objects.in_force().exists()


def test_a_verified_answer_is_served_alone_and_among_others(notes, policies, api):
    run = ask_all(api, HOLIDAY)
    edited(api, run, {"op": "write_answer", "text": "Twenty-seven.", "passages": [item(run, "leave")["passage"]]})
    assert Fix.objects.get().collection == policies
    assert run_of(api, HOLIDAY, collection="policies")["answer"]["text"] == "Twenty-seven."
    assert ask_all(api, HOLIDAY)["answer"]["text"] == "Twenty-seven."

    alone = run_of(api, STAFF)
    edited(api, alone, on(alone, "bergen", "verify"))
    among = ask_all(api, STAFF)
    assert among["answer"]["verified"]["shared"]
    assert "23 people" in among["answer"]["text"]
    rejected = edited(api, among, {"op": "reject_fix"})
    assert "55 people" in rejected["answer"]["text"]

    founder = ask_all(api, "Who founded Nordlys Tools?")
    assert api.post("/api/v1/collections/policies/pinned/", {"run": founder["id"]}).status_code == 201


def test_an_answer_is_saved_in_one_collection(notes, policies, api):
    run = ask_all(api, BOTH)
    for sources in ([], ["oslo", "leave"]):
        written = {"op": "write_answer", "text": "Plenty.", "passages": [item(run, one)["passage"] for one in sources]}
        reply = api.post(f"/api/v1/runs/{run['id']}/edits/", {"edits": [written]})
        assert (reply.status_code, "one collection" in reply.text) == (400, True)


def test_edits_of_the_plan_and_the_filters_reach_no_collection(notes, policies, api):
    run = ask_all(api, HOLIDAY)
    filtered = edited(api, run, {"op": "filter", "exclude_sources": ["bergen"]}, {"op": "add_subquery", "text": "days"})
    assert "bergen" not in order(filtered)
    assert not Event.objects.exists()
    assert logged_in(HOLIDAY) == {"policies"}
    found = api.get(f"/api/v1/runs/{filtered['id']}/missing/", {"q": "waffles"})
    assert "waffles" in found.text


def test_a_dislike_reaches_the_inbox_and_the_asker_hears_of_the_fix(rita, policies, api, api_as, signed_in):
    hers = api_as(rita)
    run = ask_all(hers, HOLIDAY)
    edited(hers, run, {"op": "rate", "value": -1})
    refresh(policies.pk)
    entry = InboxEntry.objects.get()
    assert entry.collection == policies
    settled = {"action": "verify", "passages": [item(run, "leave")["passage"]]}
    reply = api.post(f"/api/v1/collections/policies/inbox/{entry.item_id}/settlements/", settled)
    assert reply.status_code == 201, reply.content
    browser = signed_in(rita)
    assert "has a better answer now" in browser.get(f"/runs/{run['id']}/").text
    assert "has a better answer now" in browser.get("/").text


def test_a_release_weighs_only_its_own_collections_passages(notes, policies, api):
    before, index = ask_all(api, BOTH, depth="fast", learn=False), policies.live_index()
    models = {"encoder": index.encoder, "base_encoder": index.encoder, "base_reranker": index.reranker}
    recipe = {"fusion": {"words": 1.1, "meaning": 1.1}}
    Release.objects.create(
        collection=policies, number=1, state="chosen", chosen=timezone.now(), recipe_data=recipe, **models
    )
    after = ask_all(api, BOTH, depth="fast", learn=False)
    assert item(after, "leave")["score"] > item(before, "leave")["score"] + 0.01
    assert item(after, "oslo")["score"] == pytest.approx(item(before, "oslo")["score"])
