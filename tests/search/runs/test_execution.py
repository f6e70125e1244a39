from datetime import timedelta

from django.utils import timezone

from feedback.models import Event, LoggedQuery
from search.core.answer import Sentence
from search.core.evidence import Citation, Evidence
from search.core.passage import Passage
from search.core.record import Record
from search.core.redaction_rules import Policy, redact
from search.index import keyword
from search.ingest import actions as documents
from search.ingest import intake
from search.models import Collection, Run
from search.runs import actions, execution
from search.runs.serialization import as_json
from tests.search.samples import OFFICES


def test_a_fault_ends_the_run_as_failed_with_a_notice(make_collection, api):
    keyword.drop(make_collection(OFFICES).live_index())
    reply = api.post("/api/v1/runs/", {"collection": "notes", "question": "canteen"})
    assert reply.status_code == 503 and "Ask again" in reply.json()["detail"]
    assert Run.objects.get().status == "failed"


def test_only_runs_that_have_long_been_silent_are_given_up(make_collection, owner):
    collection = make_collection()
    lost, young = (actions.ask(actions.Asker(owner), collection, question) for question in ("lost", "young"))
    Run.objects.filter(pk=lost.pk).update(updated=timezone.now() - timedelta(hours=1))
    execution.fail_abandoned()
    assert dict(Run.objects.values_list("pk", "status")) == {lost.pk: "failed", young.pk: "running"}


def test_a_search_says_when_documents_are_still_on_their_way(make_collection, ask):
    collection = make_collection(OFFICES[:1])
    documents.submit(collection, [intake.from_record(OFFICES[1], "")])
    assert "still being added" in str(ask(collection, "canteen").record.notices[0])


def test_following_up_a_shared_run_reveals_none_of_its_askers_other_questions(make_collection, ask, django_user_model):
    collection = make_collection(OFFICES, public=True)
    shared = ask(collection, "When did the Bergen office open?", follows=ask(collection, "A private matter"))
    theirs = ask(collection, "What does it serve?", user=django_user_model.objects.create_user("mia"), follows=shared)
    assert actions.thread(theirs) == [shared] and theirs.session != shared.session
    assert "Bergen" in theirs.record.plan.standalone


def test_deleting_a_shared_run_joins_up_only_its_askers_thread(make_collection, ask, owner, django_user_model):
    collection = make_collection(OFFICES, public=True)
    private = ask(collection, "A private matter")
    shared = ask(collection, "When did the Bergen office open?", follows=private)
    own = ask(collection, "What does it serve?", follows=shared)
    theirs = ask(collection, "What does it serve?", user=django_user_model.objects.create_user("mia"), follows=shared)
    actions.delete(actions.Asker(owner), shared)
    assert [actions.thread(Run.objects.get(pk=run.pk)) for run in (own, theirs)] == [[private], []]


def test_a_follow_ups_context_is_its_askers_alone_and_goes_with_the_earlier_question(
    make_collection, ask, api, api_as, django_user_model
):
    collection = make_collection(OFFICES, public=True)
    first = ask(collection, "I am resigning, so when did the Oslo office open?")
    second = ask(collection, "And Bergen?", follows=first)
    bergen = next(item.passage.id for item in second.record.evidence if item.passage.source == "bergen")
    pinned = api.post(f"/api/v1/runs/{second.pk}/edits/", {"edits": [{"op": "pin", "passage": bergen}]}, "json").json()
    other = api_as(django_user_model.objects.create_user("mia"))
    for pk in (second.pk, pinned["id"]):
        assert "resigning" in api.get(f"/api/v1/runs/{pk}/").text
        assert "resigning" not in (seen := other.get(f"/api/v1/runs/{pk}/").text) and "2011" in seen

    # The pin belongs to that follow-up, and neither to the first question nor to another follow-up of it.
    again = ask(collection, first.question)
    assert not any(run.record.recalled.fixes for run in (again, ask(collection, "And Narvik?", follows=again)))
    (fix,) = ask(collection, "And Bergen?", follows=again).record.recalled.fixes
    assert fix.holds and fix.passages == (bergen,)

    Run.objects.exclude(session=first.session).delete()
    actions.delete(actions.Asker(collection.owner), first)
    stored = [*Run.objects.values(), *Event.objects.values(), *LoggedQuery.objects.values("text")]
    assert "resigning" not in str(stored) and Event.objects.filter(kind="pin").exists()


def test_a_sentence_keeps_its_id_when_an_earlier_one_is_blanked(db):
    evidence = tuple(Evidence(Passage(pk, pk, "source", "", "", "Words."), 1.0, kept=True) for pk in (1, 2))
    sentences = tuple(Sentence("Words.", "source", (Citation(pk, "Words."),), id=f"s{pk}") for pk in (1, 2))
    run = Run(collection=Collection(slug="notes"), created=timezone.now(), limit=10)
    run.record = redact(Record(evidence=evidence, sentences=sentences), Policy("Why?", {1}))
    assert [sentence["id"] for sentence in as_json(run)["answer"]["sentences"]] == ["s2"]
