"""Whom a correction reaches."""

import pytest
from django.utils import timezone

from feedback import refresh
from feedback.models import Fix
from search.ingest import withdrawal
from search.models import Document, Role, Run
from tests.feedback.driving import edited, item, on, run_of, undone
from tests.feedback.fixes.driving import WIFI, answer, answered_from, corrected, written


def test_an_owners_pin_holds_for_everyone_at_once(api, person):
    rita = person("rita")
    assert answered_from(run_of(rita, WIFI)) == "rotation"
    child = corrected(api)
    for client in (api, rita, person("stranger", None)):
        run = run_of(client, WIFI.lower().rstrip("?"))
        assert answered_from(run) == "visitors" and item(run, "visitors")["pinned"]
        assert run["answer"]["confidence"] == "high" and run["answer"]["verified"] is None
        assert [(fix["kind"], fix["author"], fix["shared"]) for fix in run["fixes"]] == [("pin", "olive", True)]
    undone(api, child)
    assert answered_from(run_of(rita, WIFI)) == "rotation"


def test_a_contributors_exclusion_and_plan_hold_for_everyone(person):
    carl, rita = person("carl", Role.CONTRIBUTOR), person("rita")
    corrected(carl, "exclude", "rotation")
    assert answered_from(run_of(rita, WIFI)) == "visitors"
    question = "What do I get for using my own car?"
    child = edited(carl, run_of(carl, question), {"op": "rewrite_subquery", "subquery": "q1", "text": "mileage rate"})
    run = run_of(rita, question)
    assert [step["text"] for step in run["plan"]] == ["mileage rate"] and run["fixes"][0]["author"] == "carl"
    assert [step["text"] for step in edited(rita, run, {"op": "reject_fix"})["plan"]] == [question]
    undone(carl, edited(carl, child, {"op": "add_subquery", "text": "parking"}))
    assert [step["text"] for step in run_of(person("sam"), question)["plan"]] == ["mileage rate"]


@pytest.mark.parametrize("role", [Role.READER, None])
@pytest.mark.parametrize("op", ["pin", "verify"])
def test_anyone_elses_holds_for_them_alone_even_after_a_promotion(handbook, api, person, role, op):
    rita = person("rita", role)
    corrected(rita, op)
    handbook.memberships.update(role=Role.OWNER)
    refresh.refresh(handbook.pk)
    assert answered_from(run_of(rita, WIFI)) == "visitors"
    assert answered_from(run := run_of(api, WIFI)) == "rotation"
    assert item(run, "visitors")["shares"].keys().isdisjoint({"fix", "feedback"})


def test_an_edit_of_a_private_search_goes_no_further(handbook, api):
    run = run_of(api, WIFI, learn=False)
    child = edited(api, run, {"op": "write_answer", "text": "Ask at the desk."})
    assert child["answer"]["text"] == "Ask at the desk." and not child["answer"]["verified"]["shared"]
    assert not Fix.objects.exists()


def test_the_later_decision_wins_and_its_undo_brings_back_the_earlier(api, person):
    rita = person("rita")
    corrected(rita, source="oslo")
    corrected(api)
    later = corrected(api, source="bergen")
    assert answered_from(later) == "bergen" and not item(later, "visitors")["pinned"]
    assert [item["source"] for item in run_of(rita, WIFI)["evidence"] if item["pinned"]] == ["bergen"]
    undone(api, later)
    assert answered_from(run_of(rita, WIFI)) == "visitors"


def test_to_call_ones_pin_irrelevant_takes_it_back(api, person):
    child = corrected(api)
    edited(api, child, on(child, "visitors", "label", grade=0))
    assert answered_from(run_of(person("rita"), WIFI)) == "rotation"


@pytest.mark.parametrize("op", ["pin", "verify"])
def test_only_an_owners_undo_withdraws_another_members_correction(api, person, op):
    carl, rita = person("carl", Role.CONTRIBUTOR), person("rita")
    child = corrected(carl, op)
    undone(rita, child)
    assert answered_from(run_of(rita, WIFI)) == "visitors"
    undone(api, child)
    edited(carl, child, {"op": "style", "length": "short"})  # to go on from that version does not bring it back
    assert answered_from(run_of(rita, WIFI)) == "rotation"


def test_chosen_words_are_the_verified_answer(api, person):
    child = corrected(api, "verify", quote="the  passphrase bluebird42")
    for run in (child, run_of(person("rita"), WIFI)):
        assert run["answer"]["text"] == "the passphrase bluebird42" and item(run, "visitors")["kept"]
        assert run["answer"]["sentences"][0]["citations"][0]["quote"] == "the passphrase bluebird42"
        credit = run["answer"]["verified"]
        assert (credit["author"], credit["date"], credit["question"]) == ("olive", str(timezone.localdate()), "")
    assert Fix.objects.get().served == 1
    wrong = api.post(f"/api/v1/runs/{child['id']}/edits/", {"edits": [on(child, "visitors", "verify", quote="robin")]})
    assert wrong.status_code == 400 and "edits.0.quote" in wrong.json()


def test_an_answer_can_be_written_where_nothing_was_found(api, person):
    question = "Who feeds the tortoise?"
    assert answer(api, question)["abstained"]
    written(api, "**Kim** does:\n\n- at nine", question=question)
    served = answer(person("rita"), question)
    assert (served["text"], served["abstained"], served["confidence"]) == ("**Kim** does:\n\n- at nine", False, "high")
    assert served["verified"]["question"] == question
    assert answer(api, question, filters={"sources": ["oslo"]})["verified"] is None


def test_a_verified_answer_gives_way_to_the_askers_own_corrections(api, person):
    written(api, "It is bluebird42.", "visitors")
    rita = person("rita")
    run = run_of(rita, WIFI)
    assert edited(rita, run, {"op": "rate", "value": -1})["answer"]["verified"]
    flag = {"op": "flag_sentence", "sentence": run["answer"]["sentences"][0]["id"]}
    for edit in (flag, on(run, "visitors", "exclude"), on(run, "rotation", "pin")):
        child = edited(rita, run, edit)
        assert child["answer"]["verified"] is None and "It is bluebird42." not in child["answer"]["text"]
        assert undone(rita, child)["answer"]["text"] == "It is bluebird42."


@pytest.mark.parametrize("cited", [["visitors"], []])
def test_a_written_answer_is_kept_to_those_who_may_read_its_sources(handbook, api, person, cited):
    rita, sam = person("rita"), person("sam")
    child = written(api, "It is bluebird42.", *cited)
    earlier = run_of(rita, WIFI)
    api.post("/api/v1/collections/notes/restrictions/", {"source": "visitors", "users": ["sam"]})
    assert answer(sam)["text"] == "It is bluebird42."
    for run in (run_of(rita, WIFI), earlier, child, run_of(sam, WIFI)):
        assert b"bluebird" not in rita.get(f"/api/v1/runs/{run['id']}/").content
    document = handbook.documents.get(source="visitors")
    api.delete(f"/api/v1/collections/notes/documents/{document.pk}/")
    refresh.refresh(handbook.pk)
    assert "bluebird" not in str(run_of(rita, WIFI)) and Fix.objects.get().stale


def test_a_plan_inherits_the_restrictions_of_what_its_run_listed(api, person):
    rita, sam = person("rita"), person("sam")
    api.post("/api/v1/collections/notes/restrictions/", {"source": "visitors", "users": ["sam"]})
    edited(api, run_of(api, WIFI), {"op": "rewrite_subquery", "subquery": "q1", "text": "bluebird42"})
    sams = run_of(sam, WIFI, filters={"sources": ["oslo"]})
    assert sams["plan"][0]["text"] == "bluebird42"
    assert "bluebird" not in str(run_of(rita, WIFI))
    assert b"bluebird" not in rita.get(f"/api/v1/runs/{sams['id']}/").content


def test_a_verified_answer_outlives_its_run_and_its_author_but_a_pin_does_not(api, person):
    carl, rita = person("carl", Role.CONTRIBUTOR), person("rita")
    written(carl, "It is bluebird42.", "visitors")
    corrected(carl, source="oslo", question="Where do I leave my bike?")
    assert carl.post("/api/v1/account/erasure/", {"username": "carl"}).status_code == 204
    assert answer(rita)["verified"]["author"] == "" and answer(rita)["text"] == "It is bluebird42."
    assert run_of(rita, "Where do I leave my bike?")["fixes"] == []


def restrict_to_sam(api):
    api.post("/api/v1/collections/notes/restrictions/", {"source": "visitors", "users": ["sam"]})


@pytest.mark.parametrize("op", ["write_answer", "add_subquery"])
def test_typed_words_inherit_from_every_version_of_their_run(api, person, op):
    rita, sam = person("rita"), person("sam")
    restrict_to_sam(api)
    narrowed = edited(api, run_of(api, WIFI), {"op": "filter", "sources": ["rotation"]})
    child = edited(api, narrowed, {"op": op, "text": "It is secret9."})
    assert "secret9" in str(run_of(sam, WIFI)) and "secret9" not in str(run_of(rita, WIFI))
    assert b"secret9" not in rita.get(f"/api/v1/runs/{child['id']}/").content


def test_a_restricted_answer_does_not_come_out_by_way_of_anothers_run(handbook, api, person):
    rita, sam = person("rita"), person("sam")
    restrict_to_sam(api)
    written(api, "It is secret9.")
    served = run_of(sam, WIFI, limit=1)
    rewritten = edited(sam, served, {"op": "rewrite_sentence", "sentence": "s1", "text": "Ask Kim."})
    assert "secret9" not in str(edited(rita, rewritten, {"op": "rate", "value": 1}))
    follow_up = run_of(sam, "And what about Oslo?", session=served["session"], limit=1)
    document = handbook.documents.filter(source="visitors")
    assert document.get().pk in Run.objects.get(pk=follow_up["id"]).record.borrowed
    withdrawal.withdraw(handbook.pk, document, Document.Withdrawal.VANISHED)
    assert "secret9" not in str(run_of(sam, WIFI))


def test_a_fix_replaces_none_that_other_people_still_need(api, person):
    rita, sam = person("rita"), person("sam")
    written(api, "Ask at the desk.", "rotation")
    restrict_to_sam(api)
    corrected(api, "verify")
    assert answer(rita)["text"] == "Ask at the desk." and "bluebird42" in answer(sam)["text"]
    corrected(person("carl", Role.CONTRIBUTOR), source="oslo")
    assert Fix.objects.get(kind="quote").replaced_by is None


def test_to_correct_one_wording_leaves_the_others_their_answer(api, person):
    oslo, bergen = "Where do I park in Oslo?", "Where do I park in Bergen?"
    api.post("/api/v1/collections/notes/pinned/", {"question": oslo, "wordings": [bergen], "text": "Level two."})
    aside = edited(api, run_of(api, bergen), {"op": "reject_fix"})
    edited(api, aside, {"op": "write_answer", "text": "Harbour garage."})
    rita = person("rita")
    assert (answer(rita, oslo)["text"], answer(rita, bergen)["text"]) == ("Level two.", "Harbour garage.")


def test_to_undo_the_middle_of_three_answers_revives_none(handbook, api):
    _, middle, _ = (written(api, text, "visitors") for text in "ABC")
    undone(api, middle)
    assert [fix.text for fix in Fix.objects.current()] == ["C"]


def test_to_undo_one_of_two_chosen_passages_keeps_the_other(api, person):
    run = run_of(api, WIFI)
    child = edited(api, run, on(run, "visitors", "verify"), on(run, "oslo", "verify"))
    edited(api, child, {"op": "undo", "edit": child["edits"][1]["id"]})
    assert answer(person("rita"))["text"] == item(run, "visitors")["text"]
