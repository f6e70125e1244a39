import pytest
from django.contrib.auth import get_user
from django.core.management import call_command
from django.utils import timezone

from search.messages import Problem
from whetstone.accounts import actions
from whetstone.accounts.models import SignInLink

pytestmark = pytest.mark.django_db


@pytest.fixture
def link():
    return actions.create_link(actions.ensure_user("ada"))


def test_a_link_signs_in_once(client, link):
    assert client.get(link).url == "/"
    assert get_user(client).username == "ada"

    client.logout()
    again = client.get(link)
    assert again.status_code == 410
    assert "whetstone login" in again.text
    assert get_user(client).is_anonymous


def test_looking_ahead_does_not_use_it_up(client, link):
    assert client.head(link).status_code == 200
    assert client.get(link, headers={"Sec-Purpose": "prefetch;prerender"}).status_code == 403
    assert get_user(client).is_anonymous
    assert client.get(link).status_code == 302


def test_it_expires(client, link):
    SignInLink.objects.update(expires=timezone.now())
    assert client.get(link).status_code == 410


def test_it_dies_with_the_account(client, link, django_user_model):
    django_user_model.objects.update(is_active=False)
    assert client.get(link).status_code == 410
    with pytest.raises(Problem, match="disabled"):
        call_command("login", "ada")


def test_only_its_digest_is_stored(link):
    assert link.split("/")[-2] not in str(SignInLink.objects.values().get())


def test_the_command_defaults_to_the_owner_and_uses_the_public_address(client, settings, capsys):
    settings.WHETSTONE_URL = "https://search.example.com"
    call_command("login")
    printed = capsys.readouterr().out.strip()

    assert printed.startswith("https://search.example.com/accounts/link/")
    client.get(printed.removeprefix(settings.WHETSTONE_URL))
    assert (get_user(client).username, get_user(client).is_staff) == ("owner", True)


@pytest.mark.parametrize("username", ["", "two words", "x" * 151])
def test_a_bad_username_creates_nobody(username, django_user_model):
    with pytest.raises(Problem, match="A username has"):
        call_command("login", username)
    assert not django_user_model.objects.exists()
