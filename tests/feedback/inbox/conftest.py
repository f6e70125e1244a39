import pytest
from django.test import Client

from tests.feedback.fixes.conftest import handbook, person  # noqa: F401
from tests.feedback.inbox.driving import INBOX


@pytest.fixture
def inbox(handbook, api):  # noqa: F811
    """The open items, once the refresh job has run."""
    from feedback import refresh

    def inbox(query=""):
        assert refresh.refresh(handbook.pk)
        reply = api.get(INBOX + query)
        assert reply.status_code == 200, reply.content
        return reply.json()["results"]

    return inbox


@pytest.fixture
def browser(django_user_model):
    def browser(name):
        client = Client()
        client.force_login(django_user_model.objects.get(username=name))
        return client

    return browser
