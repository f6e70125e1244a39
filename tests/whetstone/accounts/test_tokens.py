import pytest
from django.core.management import call_command
from django.urls import reverse
from rest_framework.response import Response
from rest_framework.test import APIRequestFactory
from rest_framework.views import APIView

from whetstone.accounts import actions
from whetstone.accounts.models import Token

pytestmark = pytest.mark.django_db


class WhoAmI(APIView):
    def get(self, request):
        return Response(request.user.username)


def who(authorization):
    return WhoAmI.as_view()(APIRequestFactory().get("/", headers={"Authorization": authorization}))


@pytest.mark.parametrize(("username", "is_staff"), [("owner", True), ("ada", False)])
def test_the_command_prints_a_working_token(username, is_staff, capsys):
    call_command("token", username)
    (secret,) = capsys.readouterr().out.splitlines()

    assert who(f"Bearer {secret}").data == username
    token = Token.objects.get()
    assert token.user.is_staff == is_staff
    assert token.last_used is not None
    assert secret not in str(Token.objects.values().get())


@pytest.mark.parametrize("command", ["token", "login"])
def test_a_command_says_when_it_creates_an_account(command, capsys):
    for is_new in (True, False):
        call_command(command, "ownre")
        printed = capsys.readouterr()
        assert len(printed.out.split()) == 1
        assert ("no account 'ownre'" in printed.err) == is_new


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer wst_unknown", "Bearer é é", "Basic YTpi"])
def test_anything_else_is_unauthorised(authorization):
    response = who(authorization)
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_disabled_users_token_is_refused(django_user_model):
    secret = actions.create_token(actions.ensure_user("ada"))
    django_user_model.objects.update(is_active=False)
    assert who(f"Bearer {secret}").status_code == 401


def test_the_page_shows_a_token_once_and_revokes_it(client):
    client.force_login(actions.ensure_user("ada"))
    created = client.post(reverse("create-token"), {"name": "nightly import"})
    secret = created.context["new_token"]
    assert secret in created.text
    assert who(f"bearer {secret}").data == "ada"

    later = client.get(reverse("account")).text
    assert "nightly import" in later
    assert secret not in later

    revoke = reverse("revoke-token", args=[Token.objects.get().pk])
    assert client.get(revoke).status_code == 405
    assert client.post(revoke).url == reverse("account")
    assert who(f"Bearer {secret}").status_code == 401


def test_nobody_revokes_anothers_token(client):
    actions.create_token(actions.ensure_user("ada"))
    client.force_login(actions.ensure_user("owner"))
    assert client.post(reverse("revoke-token", args=[Token.objects.get().pk])).status_code == 404
    assert Token.objects.count() == 1
