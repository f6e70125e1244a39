"""Settling an item through the API, and undoing that."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from feedback.models import Fix
from search.models import Role
from tests.feedback.driving import edited, on, run_of, undone
from tests.feedback.fixes.driving import REWORDED, WIFI, answer, answered_from, corrected, written
from tests.feedback.inbox.driving import INBOX, TORTOISE, disliked, passage, settle, settled, undo, wordings


def test_a_passage_becomes_the_answer_to_every_wording(api, person, inbox):
    rita, sam = person("rita"), person("sam")
    disliked(rita)
    disliked(sam, REWORDED)
    [item] = inbox()
    settlement = settled(api, item, "verify", passages=[passage(item, "visitors")])
    assert inbox() == [] and settle(api, item, "dismiss").status_code == 400
    assert set(Fix.objects.get().wordings.values_list("topic__text", flat=True)) == {WIFI, REWORDED}
    assert "bluebird42" in answer(rita)["text"] and answer(sam, REWORDED)["verified"]["author"] == "olive"
    assert undo(api, settlement) == 204
    assert inbox() == [item] and answer(rita)["verified"] is None


def test_a_wording_that_is_left_out_goes_on_waiting_and_does_not_get_the_answer(api, person, inbox):
    rita = person("rita")
    disliked(rita)
    disliked(rita, REWORDED)
    [item] = inbox()
    assert settle(api, item, "write", text="Ask Kim.", leave_out=[WIFI, REWORDED]).status_code == 400
    settled(api, item, "write", text="Ask Kim.", leave_out=[REWORDED])
    assert [wordings(item) for item in inbox()] == [[REWORDED]]
    assert answer(rita)["text"] == "Ask Kim." and answer(rita, REWORDED)["verified"] is None


@pytest.mark.parametrize("op", ["pin", "verify"])
def test_an_accepted_correction_holds_for_everyone_under_its_authors_name(api, person, inbox, op):
    rita, sam = person("rita"), person("sam")
    corrected(api, source="oslo")
    run = run_of(rita, WIFI)
    edited(rita, run, on(run, "rotation", "exclude"), on(run, "visitors", op))
    [item] = inbox()
    [proposal] = item["proposals"]
    settlement = settled(api, item, "accept", proposal=proposal["id"])
    run = run_of(sam, WIFI)
    assert answered_from(run) == "visitors" and inbox() == []
    assert [(fix["author"], fix["shared"]) for fix in run["fixes"]] == [("rita", True)] * 2
    assert undo(api, settlement) == 204
    assert (answered_from(run_of(sam, WIFI)), answered_from(run_of(rita, WIFI))) == ("oslo", "visitors")
    assert inbox() == [item]


def test_an_accepted_answer_belongs_to_the_collection(api, person, inbox):
    rita = person("rita")
    child = written(rita, "It is bluebird42.", "visitors")
    [item] = inbox()
    settled(api, item, "accept", proposal=item["proposals"][0]["id"])
    undone(rita, child)
    rita.delete("/api/v1/feedback/")
    assert answer(person("sam"))["text"] == "It is bluebird42."


def test_an_accepted_plan_holds_for_everyone(api, person, inbox):
    rita = person("rita")
    edited(rita, run_of(rita, WIFI), {"op": "rewrite_subquery", "subquery": "q1", "text": "visitors passphrase"})
    [item] = inbox()
    assert item["proposals"][0]["fixes"][0]["steps"] == ["visitors passphrase"]
    settled(api, item, "accept", proposal=item["proposals"][0]["id"])
    assert [step["text"] for step in run_of(person("sam"), WIFI)["plan"]] == ["visitors passphrase"]


def accept_three_corrections(api, rita, inbox):
    run = run_of(rita, WIFI)
    plan = {"op": "add_subquery", "text": "lobby"}
    child = edited(rita, run, plan, on(run, "rotation", "exclude"), on(run, "visitors", "pin"))
    [item] = inbox()
    settled(api, item, "accept", proposal=item["proposals"][0]["id"])
    return child


def shared_kinds():
    return sorted(Fix.objects.in_force().filter(shared=True).values_list("kind", flat=True))


@pytest.mark.parametrize("how", ["undo", "delete"])
def test_accepted_corrections_outlast_the_readers_own(api, person, inbox, how):
    rita = person("rita")
    child = accept_three_corrections(api, rita, inbox)
    if how == "undo":
        edited(rita, child, *({"op": "undo", "edit": edit["id"]} for edit in child["edits"]))
    else:
        rita.delete(f"/api/v1/runs/{child['id']}/")
    assert not Fix.objects.filter(shared=False).exists() and shared_kinds() == ["exclusion", "pin", "plan"]
    assert answered_from(run_of(person("sam"), WIFI)) == "visitors"


def test_accepted_corrections_go_with_a_source_or_an_inherited_restriction(handbook, api, person, inbox):
    def delete(source):
        api.delete(f"/api/v1/collections/notes/documents/{handbook.documents.get(source=source).pk}/")

    rita = person("rita")
    api.post("/api/v1/collections/notes/restrictions/", {"source": "visitors", "users": ["rita"]})
    accept_three_corrections(api, rita, inbox)
    delete("rotation")
    assert shared_kinds() == ["pin", "plan"]
    delete("visitors")
    assert not Fix.objects.exists()


@pytest.mark.parametrize("action", ["accept", "verify", "renew"])
def test_documents_are_locked_before_the_memory_as_a_deletion_locks_them(handbook, add, api, person, inbox, action):
    if action == "renew":
        written(api, "See the card at the desk.", "visitors")
        add(
            handbook,
            [{"source": "visitors", "text": "Visitors connect to the network Lobby using the passphrase wren9."}],
        )
    else:
        (corrected if action == "accept" else disliked)(person("rita"))
    [item] = inbox()
    fields = {"proposal": item["proposals"][0]["id"]} if action == "accept" else {}
    if action == "verify":
        fields["passages"] = [passage(item, "visitors")]
    with CaptureQueriesContext(connection) as captured:
        settled(api, item, action, **fields)
    locks = [query["sql"] for query in captured if "FOR KEY SHARE" in query["sql"] or "feedback_memory" in query["sql"]]
    before_memory = " ".join(locks).partition("feedback_memory")[0]
    assert f"search_document WHERE id = ANY('{{{handbook.documents.get(source='visitors').pk}}}'" in before_memory


def test_an_owner_may_agree_that_it_was_not_what_was_asked(api, person, inbox):
    rita, sam = person("rita"), person("sam")
    written(api, "Ask Kim.")
    edited(rita, run_of(rita, REWORDED), {"op": "reject_fix"})
    [item] = inbox()
    [proposal] = item["proposals"]
    assert proposal["rejects"] and proposal["fixes"][0]["text"] == answer(sam, REWORDED)["text"] == "Ask Kim."
    settlement = settled(api, item, "accept", proposal=proposal["id"])
    assert inbox() == [] and answer(sam, REWORDED)["verified"] is None and answer(sam)["verified"]
    undo(api, settlement)
    assert answer(sam, REWORDED)["verified"] and inbox() == [item]


def test_an_answer_that_cites_nothing_inherits_the_restrictions_of_what_was_listed(api, person, inbox):
    rita, sam = person("rita"), person("sam")
    api.post("/api/v1/collections/notes/restrictions/", {"source": "visitors", "users": ["sam"]})
    disliked(sam)
    disliked(rita)
    settled(api, inbox()[0], "write", text="It is **bluebird42**.", question="Guest wifi")
    assert answer(sam)["text"] == "It is **bluebird42**." and answer(sam)["verified"]["question"] == "Guest wifi"
    assert "bluebird" not in str(run_of(rita, WIFI))


def test_a_stale_answer_is_renewed_or_retired(handbook, add, api, person, inbox):
    def change(passphrase):
        text = f"Visitors connect to the network Lobby using the passphrase {passphrase}."
        add(handbook, [{"source": "visitors", "text": text}])
        return inbox()

    rita = person("rita")
    written(api, "See the card at the desk.", "visitors")
    for client, learn in ((rita, True), (rita, True), (person("sam"), False)):
        run_of(client, WIFI, learn=learn)
    [item] = change("robin7")
    [source] = item["stale"]["sources"]
    assert (item["reasons"], item["people"], item["times"]) == (["stale"], 1, 2)
    assert "bluebird42" in source["text"] and "robin7" in source["current"]
    assert settle(api, item, "dismiss").status_code == 400
    assert undo(api, settled(api, item, "renew")) == 400
    assert inbox() == [] and answer(rita)["text"] == "See the card at the desk."
    settlement = settled(api, change("wren9")[0], "retire")
    assert inbox() == []
    assert undo(api, settlement) == 204 and len(inbox()) == 1


def test_bad_requests_change_nothing(api, person, inbox, make_collection):
    run_of(person("rita"), TORTOISE)
    [item] = inbox()
    elsewhere = make_collection([{"source": "a", "text": "Kim feeds it."}], "other").live_index().passages.get().pk
    for action, fields in (
        ("verify", {}),
        ("verify", {"passages": [elsewhere]}),
        ("write", {"text": " "}),
        ("write", {"text": "x" * 5001}),
        ("write", {"text": "a\x00"}),
        ("accept", {"proposal": 2**62}),
        ("retire", {}),
        ("burn", {}),
    ):
        assert settle(api, item, action, **fields).status_code == 400, (action, fields)
    carl = person("carl", Role.CONTRIBUTOR)
    assert carl.get(INBOX).status_code == settle(carl, item, "dismiss").status_code == 403
    other = f"/api/v1/collections/other/inbox/{item['id']}/settlements/"
    assert api.post(other, {"action": "dismiss"}).status_code == 404
    assert inbox() == [item] and not Fix.objects.exists()
