from datetime import timedelta

from django.utils import timezone

from search.index import tables
from search.ingest import actions as documents
from search.ingest import intake
from search.models import Run
from search.runs import actions, execution
from tests.search.samples import OFFICES


def test_a_fault_ends_the_run_as_failed_with_a_notice(make_collection, api):
    tables.drop(make_collection(OFFICES).live_index())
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
