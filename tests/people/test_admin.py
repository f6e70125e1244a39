import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, User

from feedback.models import Account
from feedback.store import ledger
from search.collections import actions as collections
from search.models import Run


@pytest.fixture
def operator(db, person, signed_in):
    """Django would let a superuser do anything."""
    return signed_in(person("owner", is_staff=True, is_superuser=True))


def test_it_shows_no_content_and_only_reads_the_ledger(operator, person):
    offered = operator.get("/admin/").context["app_list"]
    assert {model["object_name"] for app in offered for model in app["models"]} == {
        "User",
        "Group",
        "Token",
        "Collection",
        "Account",
        "Entry",
    }
    ada = person("ada")
    account, notes = ledger.account(ada.pk), collections.create(ada, "notes")
    rows = {"feedback/account": account, "feedback/entry": account.entries.get(), "search/collection": notes}
    for kind, row in rows.items():
        assert {operator.get(f"/admin/{kind}/{end}").status_code for end in ("", f"{row.pk}/change/")} == {200}
        for end in ("add/", f"{row.pk}/change/", f"{row.pk}/delete/"):
            assert (
                operator.post(f"/admin/{kind}/{end}", {"balance": 99, "public": "on", "post": "yes"}).status_code == 403
            )
    assert Account.objects.get(user=ada).balance == ledger.WELCOME
    assert operator.get("/c/notes/").status_code == 404


def test_an_operator_manages_groups_but_cannot_join_one_that_gives_access(operator, person):
    ada, me = person("ada"), User.objects.get(username="owner")
    operator.post("/admin/auth/group/add/", {"name": "legal", "members": [ada.pk]})
    legal = Group.objects.get(name="legal", user=ada)
    collections.add_group(collections.create(ada, "notes"), "legal")
    assert "cannot add yourself" in operator.post(f"/admin/auth/group/{legal.pk}/change/", {"members": [me.pk]}).text
    joining = {"name": "legal", "members": ["owner"]}
    assert operator.post("/api/v1/groups/", joining, "application/json").status_code == 400
    operator.post(f"/admin/auth/user/{me.pk}/change/", {"groups": [legal.pk]})
    assert operator.get("/api/v1/groups/").json()["results"] == [{"name": "legal", "members": ["ada"]}]
    assert operator.delete("/api/v1/groups/legal/").status_code == 204


def test_deleting_a_user_is_an_erasure_and_shows_none_of_their_questions(operator, person, signed_in):
    operator.post("/admin/auth/user/add/", {"username": "ada", "is_active": "on"})
    ada = User.objects.get(username="ada")
    notes, here = collections.create(ada, "notes", public=True), f"/admin/auth/user/{ada.pk}/"
    Run.objects.create(collection=notes, user=ada, question="Is my job safe?", limit=1)
    assert signed_in(ada).get("/admin/", follow=True).status_code == 403
    assert "Collection: notes" in operator.post(f"{here}delete/", {"post": "yes"}).text  # others use it

    collections.update(notes, ada, public=False)
    assert "job safe" not in operator.get(f"{here}delete/").text
    assert operator.post(f"{here}delete/", {"post": "yes"}).status_code == 302
    assert not (User.objects.filter(username="ada") or LogEntry.objects.filter(object_repr="ada") or Run.objects.all())


def test_tokens_are_revoked_by_their_holder_or_an_operator(operator, person, signed_in, client):
    ada = signed_in(person("ada"))
    first, second = (ada.post("/api/v1/account/tokens/", {}, "application/json").json() for _ in range(2))

    def works(made):
        return client.get("/api/v1/account/", headers={"Authorization": f"Bearer {made['token']}"}).status_code == 200

    assert works(first) and works(second)
    assert first["token"] not in ada.get("/api/v1/account/tokens/").text + operator.get("/admin/accounts/token/").text
    ada.delete(f"/api/v1/account/tokens/{first['id']}/")
    assert (works(first), works(second)) == (False, True)
    operator.post(f"/admin/accounts/token/{second['id']}/delete/", {"post": "yes"})
    assert not works(second)


def test_a_collection_gets_a_new_owner_only_once_its_own_are_switched_off(operator, person):
    ada, ben = person("ada"), person("ben")
    notes = collections.create(ada, "notes", public=True)
    path = f"/admin/search/collection/{notes.pk}/change/"
    assert operator.post(path, {"owner": ben.pk}).status_code == 403
    User.objects.filter(pk=ada.pk).update(is_active=False)
    assert operator.post(path, {"owner": ben.pk}).status_code == 302
    notes.refresh_from_db()
    assert (notes.owner, notes.public) == (ben, False)
