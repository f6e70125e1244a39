import pytest
from django.contrib.auth import get_user
from django.urls import reverse

from whetstone.accounts import actions
from whetstone.accounts.forms import MAX_ATTEMPTS

OLD, NEW = "grindstone-1815", "oilstone-1852"


@pytest.fixture
def ada(settings, django_user_model):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    return django_user_model.objects.create_user("ada", password=OLD)


def sign_in(client, password, **fields):
    return client.post(reverse("login"), {"username": "ada", "password": password, **fields})


def save_password(client, password, **fields):
    return client.post(reverse("account"), {"new_password1": password, "new_password2": password, **fields})


def test_signing_in_and_out(client, ada):
    assert client.get(reverse("account")).url == "/accounts/login/?next=/accounts/"
    assert sign_in(client, OLD, next="/accounts/").url == "/accounts/"
    assert get_user(client) == ada

    assert client.get(reverse("logout")).status_code == 405
    assert client.post(reverse("logout")).url == reverse("login")
    assert get_user(client).is_anonymous


def test_attempts_are_limited_but_a_link_still_works(client, ada):
    for _ in range(MAX_ATTEMPTS):
        assert "enter a correct username and password" in sign_in(client, "wrong").text
    assert "Too many attempts" in sign_in(client, OLD).text
    assert get_user(client).is_anonymous

    client.get(actions.create_link(ada))
    assert get_user(client) == ada


def test_signing_in_resets_the_count(client, ada):
    assert {sign_in(client, OLD).status_code for _ in range(MAX_ATTEMPTS + 1)} == {302}


def test_a_change_needs_the_old_password_and_keeps_the_session(client, ada):
    sign_in(client, OLD)
    assert "old_password" in save_password(client, NEW).context["password_form"].errors
    assert "too short" in save_password(client, "a1b2", old_password=OLD).text

    assert save_password(client, NEW, old_password=OLD).url == reverse("account")
    assert get_user(client).check_password(NEW)


def test_a_link_resets_a_forgotten_password_once(client, ada):
    client.get(actions.create_link(ada))
    assert save_password(client, NEW).status_code == 302
    assert get_user(client).check_password(NEW)
    assert "old_password" in save_password(client, OLD).context["password_form"].errors
