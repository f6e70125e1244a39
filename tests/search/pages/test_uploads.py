from django.core.files.uploadedfile import SimpleUploadedFile

from search.collections import actions
from search.models import Collection, Job, Role


def prepare(client, **drop):
    return client.post("/uploads/", {"sources": [], **drop}, content_type="application/json")


def send(client, name="ducks.md", **fields):
    data = {"file": SimpleUploadedFile(name, b"Ducks quack."), **fields}
    return client.post("/c/notes/upload/", data, headers={"Accept": "application/json"})


def test_each_person_gets_one_collection_of_their_own(olive, stranger):
    slugs = [prepare(client).json()["collection"] for client in (olive, stranger, olive, stranger)]
    assert slugs[:2] == slugs[2:]
    assert Collection.objects.get(slug=slugs[1]).owner.username == "sam"


def test_a_drop_does_not_default_to_a_collection_that_has_been_published(olive, owner):
    first = Collection.objects.get(slug=prepare(olive).json()["collection"])
    actions.update(first, owner, public=True)
    assert prepare(olive).json()["collection"] != first.slug


def test_collections_of_one_name_can_be_told_apart(olive, reader, owner, django_user_model):
    shared = Collection.objects.get(slug=prepare(olive).json()["collection"])
    shared.memberships.create(user=django_user_model.objects.get(username="rita"), role=Role.CONTRIBUTOR)

    html = reader.get("/c/notes/").text
    assert '<option value="">A new private collection</option>' in html
    assert "My documents (by olive)</option>" in html
    assert "My documents (by olive)</span>" in html
    assert "(by olive)" not in olive.get("/c/notes/").text
    assert Collection.objects.get(slug=prepare(olive).json()["collection"]).name == "My documents 2"


def test_it_names_what_would_be_replaced_as_the_browser_spelt_it(olive, store):
    store(source="caf\u00e9.md")
    assert prepare(olive, collection="notes", sources=["cafe\u0301.md", "b.md"]).json()["existing"] == ["cafe\u0301.md"]


def test_nothing_is_replaced_unasked(olive, store):
    store()
    assert "already here" in send(olive).json()["error"]
    assert not Job.objects.exists()
    assert send(olive, replace="on").status_code == 202
    assert Job.objects.get().replaces


def test_a_refusal_that_is_not_stored_is_in_the_reply(olive):
    send(olive, source="birds/ducks")
    assert "cannot be read" in send(olive, "ducks.exe", source="birds/ducks", replace="on").json()["error"]
    assert Job.objects.get().source == "birds/ducks"


def test_wrong_user_method_or_body(olive, reader, stranger, client):
    assert send(reader).status_code == prepare(reader, collection="notes").status_code == 403
    assert send(stranger).status_code == 404
    assert prepare(client).url.startswith("/accounts/login/")
    assert olive.get("/c/notes/upload/").status_code == 405
    assert prepare(olive, sources=3).status_code == 400
    assert "Choose a file." in olive.post("/c/notes/upload/", follow=True).text
