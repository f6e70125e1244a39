import pytest
from django.contrib.auth.models import User

from search.collections import actions
from search.pages.actions import join_as_newcomer

PASSWORDS = {"password1": "a long grey stone", "password2": "a long grey stone"}


@pytest.fixture
def link(notes):
    return f"/join/{actions.invite(notes)}/"


def test_a_user_joins_by_post_and_only_once(stranger, client, notes, link):
    assert "Join as sam" in stranger.get(link).text
    assert not notes.memberships.exists()
    assert stranger.post(link, follow=True).context["collection"] == notes
    assert client.post(link, {"username": "nina", **PASSWORDS}).status_code == 410


def test_a_newcomer_gets_an_ordinary_account(client, notes, link):
    assert client.post(link, {"username": "nina", **PASSWORDS}, follow=True).context["collection"] == notes
    assert not notes.memberships.get().user.is_staff


@pytest.mark.parametrize("name", ["owner", "Owner", "ｏｗｎｅｒ", "OLIVE", "<b>"])
def test_a_reserved_or_taken_name_does_not_use_the_link_up(client, notes, link, name):
    assert client.post(link, {"username": name, **PASSWORDS}).status_code == 400
    assert notes.invitations.exists()


def test_losing_the_race_for_a_link_leaves_no_account(notes, link):
    invitation = notes.invitations.get()
    notes.invitations.all().delete()
    assert not join_as_newcomer(invitation, User(username="nina"))
    assert not User.objects.filter(username="nina").exists()
