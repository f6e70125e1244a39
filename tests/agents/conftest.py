import pytest

from tests.feedback.conftest import member  # noqa: F401
from tests.search.conftest import add, api, api_as, ask, make_collection, owner  # noqa: F401


@pytest.fixture
def towns(make_collection):  # noqa: F811
    from tests.agents.driving import DOCUMENTS

    return make_collection(DOCUMENTS)
