import pytest

from tests.feedback.conftest import member  # noqa: F401
from tests.search.conftest import add, api, api_as, ask, make_collection, owner  # noqa: F401
from tests.search.samples import OFFICES


@pytest.fixture
def offices(make_collection):  # noqa: F811
    return make_collection(OFFICES, name="Offices")


@pytest.fixture
def token(owner):  # noqa: F811
    from whetstone.accounts.actions import create_token

    return create_token(owner)
