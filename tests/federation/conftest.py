import pytest

from tests.people.conftest import person, runs_at_once, signed_in  # noqa: F401
from tests.search.conftest import add, api, api_as, ask, make_collection, owner  # noqa: F401
from tests.search.samples import OFFICES


@pytest.fixture
def notes(make_collection):  # noqa: F811
    return make_collection(OFFICES[:2], name="Offices")


@pytest.fixture
def policies(make_collection):  # noqa: F811
    return make_collection(OFFICES[2:], slug="policies", name="Policies")


@pytest.fixture
def rita(notes, policies, person):  # noqa: F811
    """A reader of the offices, and a contributor to the policies."""
    from search.models import Role

    user = person("rita", notes)
    policies.memberships.create(user=user, role=Role.CONTRIBUTOR)
    policies.consents.create(user=user)
    return user
