from feedback.log import erasing
from feedback.models import Event, GlossaryEntry
from search.ingest.actions import delete_documents
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from tests.feedback.driving import run_of, undone
from tests.feedback.glossary.driving import GLOSSARY, PTO, define, listed, pinned, proposed, reworded

MEANT = {"PTO": "paid time off"}
UNSEEN = "Who takes requests for PTO?"


def test_a_pin_is_proposed_and_once_accepted_answers_a_question_never_seen(handbook, api, api_as, member):
    pinned(api_as(member("rita", handbook)), PTO, "leave")
    assert proposed(api, handbook) == MEANT
    [proposal] = listed(api)
    assert (proposal["origin"], proposal["restricted"]) == ("initials", False)
    assert "glossary" not in str(run_of(api, UNSEEN)["notices"])
    assert api.patch(f"{GLOSSARY}{proposal['id']}/", {"meaning": "leave"}).status_code == 400
    assert api.patch(f"{GLOSSARY}{proposal['id']}/", {"state": "accepted"}).json()["state"] == "accepted"
    erasing.erase(Event.objects.all())
    assert proposed(api, handbook) == {}
    run = run_of(api, UNSEEN)
    assert "Requests go to the team lead" in run["answer"]["text"] and "glossary" in str(run["notices"])


def test_a_rewrite_and_repeated_pins_are_proposed(handbook, add, api):
    text = (
        "# Benefits\n\nThere are several.\n\n## Company bicycles\n\nStaff borrow one for a week. The porter has keys."
    )
    add(handbook, [{"source": "benefits.md", "text": text, "title": "Handbook"}])
    reworded(api, "What does the cafeteria serve?", "What does the canteen serve?")
    pinned(api, "Can staff borrow a velo?", "benefits.md")
    assert proposed(api, handbook) == {"cafeteria": "canteen"}
    first = listed(api)[0]["id"]
    pinned(api, "Who has the velo keys?", "benefits.md")
    assert proposed(api, handbook) == {"cafeteria": "canteen", "velo": "company bicycles"}
    assert listed(api)[0]["id"] == first


def test_a_verified_passage_proposes_as_a_pin_does(handbook, api):
    run = pinned(api, PTO, "leave")
    event = Event.objects.get(kind="pin")
    undone(api, run)
    event.pk, event.kind, event.edit = None, "verify", ""
    event.save()
    assert proposed(api, handbook) == MEANT


def test_only_members_shared_searches_propose(handbook, api, api_as, member):
    pinned(api_as(member("stranger")), PTO, "leave")
    pinned(api, PTO, "leave", learn=False)
    assert proposed(api, handbook) == {}


def test_a_proposal_goes_with_its_event(handbook, api):
    for withdraw in (
        lambda run: undone(api, run),
        lambda run: erasing.erase(Event.objects.all()),
        lambda run: delete_documents(handbook.pk, [handbook.documents.get(source="leave").pk]),
    ):
        run = pinned(api, PTO, "leave")
        assert proposed(api, handbook) == MEANT
        [proposal] = listed(api)
        withdraw(run)
        assert listed(api) == []
        assert api.patch(f"{GLOSSARY}{proposal['id']}/", {"state": "accepted"}).status_code == 404
        assert proposed(api, handbook) == {} and not GlossaryEntry.objects.exists()


def test_what_was_dismissed_or_deleted_is_not_proposed_again(handbook, api):
    pinned(api, PTO, "leave")
    pinned(api, "What is DRF for?", "api")
    assert proposed(api, handbook) == MEANT | {"DRF": "Django REST Framework"}
    own = define(api, "drf", "Django REST Framework")
    assert [entry["state"] for entry in listed(api)] == ["proposed", "accepted"]
    for entry in (listed(api)[0], own):
        assert api.delete(f"{GLOSSARY}{entry['id']}/").status_code == 204
    reworded(api, "pto requests", "Paid time off requests")
    assert proposed(api, handbook) == {}


def test_a_proposal_says_when_its_document_is_restricted(handbook, api, owner, client):
    pinned(api, PTO, "leave")
    reworded(api, "What does the cafeteria serve?", "What does the canteen serve?")
    proposed(api, handbook)
    client.force_login(owner)
    assert "restricted document" not in client.get("/c/notes/glossary/").text
    restrict(handbook, "oslo", Audience())
    assert {entry["term"]: entry["restricted"] for entry in listed(api)} == {"cafeteria": True, "PTO": False}
    restrict(handbook, "lea", Audience(), True)
    assert client.get("/c/notes/glossary/").text.count("restricted document") == 2
    assert "restricted document" in client.get(f"/c/notes/glossary/{listed(api)[1]['id']}/").text
