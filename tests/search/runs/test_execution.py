from datetime import timedelta

from django.utils import timezone

from search.core.answer import Sentence
from search.core.evidence import Citation, Evidence
from search.core.passage import Passage
from search.core.question import Filters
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


def test_a_name_borrowed_from_a_deleted_document_leaves_the_plan(make_collection, ask):
    collection = make_collection(OFFICES)
    first = ask(collection, "Who founded Nordlys Tools?")
    second = ask(collection, "Where does she park?", follows=first, filters=Filters(sources=("oslo",)))
    assert "Ingrid Halvorsen" in second.record.plan.standalone
    documents.delete_document(collection.documents.get(source="history"))
    assert "Halvorsen" not in str(list(Run.objects.values_list("record_data")))


def test_a_sentence_keeps_its_id_when_an_earlier_one_is_blanked(db):
    evidence = tuple(Evidence(Passage(pk, pk, "source", "", "", "Words."), 1.0, kept=True) for pk in (1, 2))
    sentences = tuple(Sentence("Words.", "source", (Citation(pk, "Words."),), id=f"s{pk}") for pk in (1, 2))
    run = Run(collection=Collection(slug="notes"), created=timezone.now(), limit=10)
    run.record = redact(Record(evidence=evidence, sentences=sentences), Policy("Why?", {1}))
    assert [sentence["id"] for sentence in as_json(run)["answer"]["sentences"]] == ["s2"]
