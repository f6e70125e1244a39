import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import Group, User
from django.test import Client, override_settings

from tests.people.provider import START, arrives, running, way_back

BASIC, POST = "client_secret_basic", "client_secret_post"
OVERAGE = {"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {"endpoint": "https://directory.invalid/"}}}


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
    assert client.post(START).status_code == client.get(f"{START}callback/").status_code == 404
    assert START not in client.get("/accounts/login/").text
    with running() as site, override_settings(**site.settings):
        site.shutdown()
        site.server_close()
        assert client.post(START).status_code == 503


@pytest.mark.parametrize(
    ("listed", "tried"),
    [
        ([], [BASIC]),
        ([BASIC], [BASIC]),
        ([POST, BASIC], [BASIC]),
        ([POST], [POST]),
        ([POST, BASIC], [BASIC, POST]),
        ([], [BASIC, POST]),
    ],
)
def test_the_client_authenticates_as_it_is_registered(provider, listed, tried):
    provider.listed, provider.registered = listed, tried[-1]
    assert get_user(arrives()).username == "ada"
    assert provider.tried == tried


def test_a_chosen_method_is_the_only_one_and_a_public_client_sends_no_secret(provider, settings, caplog):
    settings.WHETSTONE_OIDC_AUTH_METHOD = POST
    assert arrives().response.status_code == 403
    assert provider.tried == [POST] and "invalid_client" in caplog.text
    settings.WHETSTONE_OIDC_AUTH_METHOD, settings.WHETSTONE_OIDC_CLIENT_SECRET, provider.registered = "", "", "none"
    assert get_user(arrives()).username == "ada"


@pytest.mark.parametrize("overage", [OVERAGE, {"hasgroups": True}])
def test_too_many_groups_give_none_and_say_so(provider, settings, caplog, overage):
    provider.in_token = {"groups": ["staff"]}
    assert "too many groups" not in arrives().get("/accounts/").text
    provider.in_token = overage
    ada = arrives()
    assert groups_of(ada) == set() and "too many groups" in ada.get("/accounts/").text
    assert "assigned to this application" in caplog.text
    settings.WHETSTONE_OIDC_REQUIRED_GROUP = "staff"
    refused = arrives().response
    assert refused.status_code == 403 and "too many groups" in refused.text
    settings.WHETSTONE_OIDC_GROUPS_CLAIM = "roles"
    assert "not in the group" in arrives().response.text
    provider.in_token = overage | {"roles": ["staff"]}
    assert groups_of(arrives()) == {"staff"}


@pytest.mark.parametrize("overage", [OVERAGE, {"hasgroups": True}])
def test_too_many_groups_are_fetched_from_microsoft_graph(provider, settings, overage):
    ids = [f"00000000-0000-0000-0000-{number:012}" for number in range(201)]
    settings.WHETSTONE_OIDC_GRAPH_URL, settings.WHETSTONE_OIDC_REQUIRED_GROUP = provider.url, ids[0]
    provider.in_token, provider.graph_reply = {"groups": ids[:1]}, ({"value": ids}, 200)
    assert groups_of(arrives()) == {ids[0]} and not provider.graph_calls
    provider.in_token = overage
    ada = arrives()
    assert groups_of(ada) == set(ids) and "too many groups" not in ada.get("/accounts/").text
    assert provider.graph_calls == [("Bearer access", {"securityEnabledOnly": True})]
    provider.graph_reply = ({"value": []}, 200)
    assert "not in the group" in arrives().response.text


def test_when_microsoft_graph_fails_no_group_counts(provider, settings):
    settings.WHETSTONE_OIDC_GRAPH_URL, settings.WHETSTONE_OIDC_REQUIRED_GROUP = provider.url, "staff"
    provider.in_token = {"hasgroups": True}
    for provider.graph_reply in (({"value": ["staff"]}, 403), ({"value": "staff"}, 200), (["staff"], 200)):
        assert "too many groups" in arrives().response.text
    with running() as down:
        settings.WHETSTONE_OIDC_GRAPH_URL = down.url
    assert "too many groups" in arrives().response.text
    assert not User.objects.exists()
