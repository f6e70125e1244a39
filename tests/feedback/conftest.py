import pytest

from tests.search.conftest import add, api, api_as, ask, make_collection, owner  # noqa: F401
from tests.search.samples import OFFICES


@pytest.fixture
def offices(make_collection):  # noqa: F811
    return make_collection(OFFICES, public=True)


@pytest.fixture
def member(django_user_model):
    def member(name, collection=None):
        user = django_user_model.objects.create_user(name)
        if collection:
            collection.memberships.create(user=user)
        return user

    return member
