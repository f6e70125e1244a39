import pytest
from django.test import Client

from tests.people.provider import running
from tests.search.conftest import add, api, api_as, ask, make_collection, owner  # noqa: F401


@pytest.fixture
def person(django_user_model):
    def person(name, collection=None, role=10, **fields):
        user = django_user_model.objects.create_user(name, **fields)
        if collection:
            collection.memberships.create(user=user, role=role)
            collection.consents.create(user=user)
        return user

    return person


@pytest.fixture
def provider(db, settings, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with running() as site:
        for name, value in site.settings.items():
            setattr(settings, name, value)
        yield site


@pytest.fixture
def signed_in():
    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def runs_at_once(monkeypatch):
    """A page's run is carried out in the request, so that no thread outlives the test."""
    from search.runs import execution

    monkeypatch.setattr(execution, "start", lambda run, told=(): execution.execute(run, told=told))
