import gzip
import json

import pytest

from search.inference import embedding_server
from search.inference.chat import client
from search.inference.chat.failures import CutShort
from search.inference.chat.model import Prompt
from search.inference.chat.server import Server, connect
from search.inference.transport import Endpoint
from tests.search.inference.chat.scripted import Raw, Reply, ScriptedServer

PROMPT = Prompt("Be brief.", "Hello", 50)


@pytest.fixture
def scripted():
    connect.cache_clear()
    embedding_server._endpoint.cache_clear()
    with ScriptedServer() as running:
        yield running


def test_a_stream_over_the_size_limit_is_cut_off(scripted, monkeypatch):
    monkeypatch.setattr(client, "MAX_REPLY_BYTES", 5_000)
    scripted.add("Short.", "Long. " * 1_000)
    server = Server("test-model", scripted.url)
    assert server.complete(PROMPT) == "Short."
    with pytest.raises(CutShort):
        server.complete(PROMPT)


def test_the_size_limit_counts_decompressed_bytes(scripted, settings, monkeypatch):
    monkeypatch.setattr(embedding_server, "_MAX_REPLY_BYTES", 5_000)
    settings.WHETSTONE_EMBEDDING_URL = scripted.url
    for padding in (0, 10_000):
        body = json.dumps({"padding": " " * padding, "data": [{"embedding": [3, 4]}]})
        scripted.add(Raw(gzip.compress(body.encode()), headers={"Content-Encoding": "gzip"}))
    assert embedding_server.embed("tiny", ["Ducks"], 60).tolist() == [pytest.approx([0.6, 0.8])]
    with pytest.raises(embedding_server.Rejected):
        embedding_server.embed("tiny", ["Ducks"], 60)


def test_the_reader_of_an_endless_trickle_ends(scripted):
    scripted.add(Reply("Half", fault="trickle"))
    endpoint = Endpoint(scripted.url, "", connect_seconds=5, max_bytes=1 << 30)
    request = {"model": "test-model", "messages": [], "stream": True, **endpoint.options(0.1)}
    chunks = list(endpoint.sdk.chat.completions.create(**request))
    assert [chunk.choices[0].delta.content for chunk in chunks] == [None, "Half"]


def test_the_proxy_variables_are_obeyed(scripted, monkeypatch):
    scripted.add("Through the proxy.")
    monkeypatch.setenv("http_proxy", scripted.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    with ScriptedServer("Direct.") as origin:
        server = Server("test-model", origin.url)
        assert server.complete(PROMPT) == "Through the proxy."
