import pytest

from search.models import Role


def test_adding_changing_and_removing(olive, stranger, notes):
    for role in Role:
        olive.post("/c/notes/members/", {"username": "sam", "role": role})
        assert notes.memberships.get().role == role
    olive.post("/c/notes/members/remove/", {"username": "sam"})
    assert stranger.get("/c/notes/").status_code == 404


def test_an_unknown_name_or_a_link_for_an_owner_is_refused(olive, stranger):
    assert "Nobody has that username" in olive.post("/c/notes/members/", {"username": "x", "role": 10}).text
    assert olive.post("/c/notes/invitations/", {"role": Role.OWNER}).status_code == 400


def test_a_link_is_shown_once_and_can_be_revoked(olive, client, notes):
    link = olive.post("/c/notes/invitations/", {"role": 10}).context["new_link"]
    assert link not in olive.get("/c/notes/members/").text
    assert client.get(link).status_code == 200
    revoke = f"/c/notes/invitations/{notes.invitations.get().pk}/revoke/"
    assert olive.get(revoke).status_code == 405
    olive.post(revoke)
    assert client.get(link).status_code == 410


@pytest.mark.parametrize("action", ["members", "members/remove", "invitations", "invitations/1/revoke"])
def test_only_the_owner_may(reader, action):
    assert reader.post(f"/c/notes/{action}/", {"username": "rita", "role": 20}).status_code == 403
