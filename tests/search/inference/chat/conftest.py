import pytest

from search.inference.chat.server import Server, connect
from tests.search.inference.chat.scripted import ScriptedServer


@pytest.fixture
def scripted():
    connect.cache_clear()  # a port can come round again, and its client would remember the last script
    with ScriptedServer() as running:
        yield running


@pytest.fixture
def server(scripted):
    return Server("test-model", scripted.url)
