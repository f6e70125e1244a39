from datetime import timedelta

import pytest
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth import get_user
from django.contrib.auth.models import Group, User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import F
from django.test import Client
from django.utils import timezone

from search.collections import actions as collections
from search.messages import Problem
from tests.people.provider import arrives
from whetstone.accounts import actions, grants, tasks
from whetstone.accounts.models import ClaimedGroup, Grant

PASSWORD = "a long enough password"
RENEW = "sign in to this site with single sign-on"
HANDBOOK = "/api/v1/collections/handbook/"


def days_pass(days):
    Grant.objects.update(renewed=F("renewed") - timedelta(days=days))


def program(user):
    return Client(headers={"Authorization": f"Bearer {actions.create_token(user)}"})


def by_password(username):
    client = Client()
    client.response = client.post("/accounts/login/", {"username": username, "password": PASSWORD}, follow=True)
    return client


def set_password(user):
    user.set_password(PASSWORD)
    user.save()
    return user


@pytest.fixture
def handbook(provider, owner):
    provider.claims["groups"] = ["staff"]
    handbook = collections.create(owner, "handbook")
    handbook.group_memberships.create(group=Group.objects.create(name="staff"))
    return handbook


@pytest.fixture
def ada(handbook):
    """Single sign-on made her account."""
    return set_password(get_user(arrives()))


@pytest.fixture
def grace(handbook, person, signed_in):
    """She connected a local account."""
    grace = set_password(person("grace"))
    arrives(signed_in(grace), process="connect")
    return grace


@pytest.mark.parametrize("who", ["ada", "grace"])
def test_tokens_lapse_at_every_way_in_and_come_back_with_a_sign_in(request, who):
    user = request.getfixturevalue(who)
    User.objects.update(is_staff=True)
    script = program(user)
    days_pass(13)
    assert script.get(HANDBOOK).status_code == script.get("/metrics").status_code == 200
    days_pass(2)
    for path in (HANDBOOK, "/api/v1/account/tokens/", "/v1/chat/completions", "/mcp"):
        reply = script.post(path, {}, "application/json")
        assert reply.status_code == 401 and RENEW in reply.text
    assert script.get("/metrics").status_code == 403
    assert not user.groups.exists()
    arrives()
    assert script.get(HANDBOOK).status_code == 200


def test_no_session_password_or_link_opens_a_lapsed_account(ada):
    page, api, link = by_password("ada"), by_password("ada"), actions.create_link(ada)
    assert page.get(HANDBOOK).status_code == 200 and "lasts until" in page.get("/accounts/").text
    days_pass(15)
    assert RENEW in page.get("/accounts/", follow=True).text and get_user(page).is_anonymous
    assert api.get(HANDBOOK).status_code == 401
    again = by_password("ada")
    assert RENEW in again.response.text and get_user(again).is_anonymous
    assert RENEW in again.get(link, follow=True).text and get_user(again).is_anonymous
    assert arrives(again).get(HANDBOOK).status_code == 200
    assert "lapsed" not in again.get("/accounts/").text


def test_a_local_account_keeps_what_the_provider_did_not_give(grace):
    grace.groups.add(Group.objects.create(name="by hand"))
    page, script = by_password("grace"), program(grace)
    days_pass(15)
    assert page.get(HANDBOOK).status_code == 404
    assert page.get("/api/v1/account/").json()["groups"] == ["by hand"]
    assert [page.get("/accounts/").text.count(RENEW) for _ in range(2)] == [1, 0]
    assert "tokens are paused" in page.get("/accounts/").text
    page.post("/accounts/oidc/disconnect/")
    assert script.get("/api/v1/account/").json()["groups"] == ["by hand"]


@pytest.mark.parametrize("who", ["ada", "grace"])
def test_a_refused_sign_in_ends_access_at_once(request, who, provider, settings):
    user = request.getfixturevalue(who)
    page, script = by_password(who), program(user)
    settings.WHETSTONE_OIDC_REQUIRED_GROUP = "whetstone users"
    assert arrives().response.status_code == 403
    assert not user.groups.exists()
    assert script.get(HANDBOOK).status_code == 401
    assert page.get(HANDBOOK).status_code == {"ada": 401, "grace": 404}[who]
    provider.claims["groups"].append("whetstone users")
    arrives()
    assert script.get(HANDBOOK).status_code == 200


def test_accounts_that_the_provider_gave_nothing_never_lapse(handbook, person, signed_in):
    local, connected = person("local"), person("connected")
    Group.objects.get(name="staff").user_set.add(local, connected)
    assert arrives(signed_in(connected), process="connect").response.url == "/accounts/"
    days_pass(1000)
    tasks.expire()
    for user in (local, connected):
        assert program(user).get(HANDBOOK).status_code == signed_in(user).get(HANDBOOK).status_code == 200


def test_the_groups_of_someone_who_stays_away_lapse_too(ada, handbook, settings):
    settings.WHETSTONE_OIDC_ACCESS_DAYS = 30
    days_pass(29)
    tasks.expire()
    assert ada.pk in handbook.roles()
    days_pass(2)
    tasks.expire()
    assert ada.pk not in handbook.roles()


def test_without_a_provider_only_the_groups_lapse(ada, settings):
    settings.WHETSTONE_OIDC_ISSUER = ""
    days_pass(15)
    tasks.expire()
    assert by_password("ada").get(HANDBOOK).status_code == program(ada).get(HANDBOOK).status_code == 404


def test_only_an_operator_makes_the_providers_account_a_local_one(ada, capsys):
    assert "only an operator" in by_password("ada").post("/accounts/oidc/disconnect/", follow=True).text
    days_pass(15)
    for command in ("login", "token"):
        with pytest.raises(Problem, match="--disconnect"):
            call_command(command, "ada")
    call_command("login", "ada", "--disconnect")
    assert "/accounts/link/" in capsys.readouterr().out
    assert by_password("ada").get("/api/v1/account/").json() == {"username": "ada", "operator": False, "groups": []}


def test_an_upgrade_gives_everyone_a_whole_period(provider, person):
    long_ago, staff = timezone.now() - timedelta(days=400), Group.objects.create(name="staff")
    users = {name: person(name, date_joined=long_ago) for name in ("made", "grouped", "connected", "local")}
    for name, seconds in {"made": 0.01, "grouped": 60, "connected": 60}.items():
        SocialAccount.objects.create(user=users[name], provider="sso", uid=name)
        then = long_ago + timedelta(seconds=seconds)
        SocialAccount.objects.filter(uid=name).update(date_joined=then, last_login=then)
    staff.user_set.add(users["grouped"], users["local"])
    ClaimedGroup.objects.create(user=users["grouped"], group=staff)
    connection.check_constraints()
    MigrationExecutor(connection).migrate([("accounts", "0002_claimed_groups")])
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())

    assert dict(Grant.objects.values_list("user__username", "includes_account")) == {"made": True, "grouped": False}
    days_pass(13)
    assert not any(map(grants.lapsed_grant, users.values())) and staff.user_set.count() == 2
    days_pass(2)
    assert {name for name in users if grants.lapsed_grant(users[name])} == {"made", "grouped"}
    assert staff.user_set.get() == users["local"]
