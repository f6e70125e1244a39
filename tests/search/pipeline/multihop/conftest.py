import pytest

from tests.search.pipeline.multihop.firm import FIRM


@pytest.fixture
def firm(make_collection):
    return make_collection(FIRM)
