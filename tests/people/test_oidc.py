import httpx
import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import Group, User
from django.test import Client, override_settings

from tests.people.provider import running

START = "/accounts/oidc/sso/login/"


@pytest.fixture
def provider(db, settings, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with running() as site:
        for name, value in site.settings.items():
            setattr(settings, name, value)
        yield site


def way_back(client, **fields):
    there = client.post(START, fields)["Refresh"].partition("url=")[2]
    return httpx.get(there, trust_env=False, verify=False).headers["Location"]


def arrives(client=None, **fields):
    client = client or Client()
    client.response = client.get(way_back(client, **fields))
    return client


def groups_of(client):
    return {*get_user(client).groups.values_list("name", flat=True)}


def test_a_subject_keeps_one_account_and_goes_where_it_was_going(provider, client):
    assert START in client.get("/accounts/login/").text
    assert arrives(client, next="/history/").response.url == "/history/"
    provider.claims["preferred_username"] = "renamed"
    again = arrives(next="https://elsewhere.example/")
    assert again.response.url == "/"
    assert get_user(again) == get_user(client) == User.objects.get(username="ada", is_staff=False)
    User.objects.update(is_active=False)
    assert "disabled" in arrives().response.text


def test_no_name_email_or_other_issuer_opens_an_existing_account(provider, person):
    person("Ada", email="ada@example.com", is_staff=True)
    provider.claims |= {"email": "ada@example.com", "email_verified": True}
    assert get_user(arrives()).username == "ada-2"
    provider.claims = {"sub": "2", "preferred_username": "owner"}
    assert get_user(arrives()).username == "owner-2"
    provider.claims = {"sub": "3", "email": "李 雷/<b>@example.com"}
    assert get_user(arrives()).username == "李-雷-b"
    with running() as other, override_settings(**other.settings):
        assert get_user(arrives()).username == "ada-3"


def test_an_account_is_connected_only_from_inside_it(provider, person, signed_in):
    grace = signed_in(person("grace"))
    assert arrives(process="connect").response.status_code == 403
    assert arrives(grace, process="connect").response.url == "/accounts/"
    assert get_user(arrives()).username == "grace"
    assert "another account" in arrives(signed_in(person("mallory")), process="connect").response.text
    assert "Set a password first" in grace.post("/accounts/oidc/disconnect/", follow=True).text
    User.objects.filter(username="grace").update(password="md5$a$b")
    signed_in(User.objects.get(username="grace")).post("/accounts/oidc/disconnect/")
    assert get_user(arrives()).username == "ada"


def test_groups_follow_the_claim_but_an_operators_stay(provider, settings):
    provider.claims["groups"] = ["legal", "staff", 7, "x" * 200]
    ada = arrives()
    assert groups_of(ada) == {"legal", "staff"}
    get_user(ada).groups.add(Group.objects.create(name="by hand"))
    settings.WHETSTONE_OIDC_GROUPS_CLAIM, settings.WHETSTONE_OIDC_REQUIRED_GROUP = "realm.roles", "staff"
    provider.in_token = {"realm": {"roles": ["staff"]}}
    assert groups_of(arrives()) == {"staff", "by hand"}
    provider.in_token = {}
    assert get_user(arrives()).is_anonymous
    assert groups_of(ada) == {"by hand"}


def test_a_reply_that_is_not_for_this_browser_and_client_signs_nobody_in(provider, client):
    for provider.in_token in ({"aud": "other"}, {"iss": "https://elsewhere.example"}, {"exp": 1}, {"sub": "2"}):
        assert arrives().response.status_code == 403
    provider.in_token = {}
    back = way_back(client)
    assert Client().get(back).status_code == 403
    assert client.get(back.replace("code=", "error=access_denied&no=")).status_code == 403
    assert not User.objects.exists()


def test_without_a_provider_or_with_one_that_is_down(db, client, settings):
    assert client.post(START).status_code == 404
    assert START not in client.get("/accounts/login/").text
    with running() as site, override_settings(**site.settings):
        site.shutdown()
        site.server_close()
        assert client.post(START).status_code == 503
