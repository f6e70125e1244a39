import pytest

from tests.search.chains.firm import FIRM


@pytest.fixture
def firm(make_collection):
    return make_collection(FIRM)
