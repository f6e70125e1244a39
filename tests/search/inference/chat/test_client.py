import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from search.inference.chat.failures import ContextExceeded
from search.inference.chat.model import Prompt
from search.inference.chat.server import Server, check, connect
from search.messages import Problem
from tests.search.inference.chat.scripted import Error, Raw, Reply, Silence

KEY = "made-up-key-0123456789"


def complete(server, text="Hello"):
    return server.complete(Prompt("Be brief.", text, 50))


def events(*items):
    return Raw("".join(f"data: {json.dumps(item)}\r\n\r\n" for item in items))


def test_importing_loads_neither_the_sdk_nor_django():
    modules = "search.pipeline.answer.llm.answerer, search.pipeline.plan.llm"
    code = f"import sys, {modules}; assert not {{'openai', 'django'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[4])


def test_stream_ends_cleanly_at_a_usage_chunk_and_may_open_with_one(scripted, server):
    last = {"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]}
    scripted.add("Hello\u2028there", events({"choices": []}, {"choices": None}, {"choices": [{"delta": None}]}, last))
    assert [complete(server), complete(server)] == ["Hello\u2028there", "Hi"]


@pytest.mark.parametrize(
    "body",
    [
        b"data: FIRST\n\ndata: LAST",
        b"data: FIRST\ndata: LAST\n",
        b"retry: 3000\n\nevent: ping\n\ndata:\n\ndata: FIRST\n\ndata: LAST\n\n",
        b"id: 1\ndata: FIRST\n\n: ping\n\ndata: LAST\n\n",
        b'data: {"note": "\xe4"}\n\ndata: FIRST\n\ndata: LAST\n\n',
    ],
)
def test_loosely_framed_events_are_read(scripted, server, body):
    first, last = {"delta": {"content": "H"}}, {"delta": {"content": "i"}, "finish_reason": "stop"}
    for mark, choice in ((b"FIRST", first), (b"LAST", last)):
        body = body.replace(mark, json.dumps({"choices": [choice]}).encode())
    scripted.add(Raw(body))
    assert complete(server) == "Hi"


def test_reads_a_whole_reply_from_a_server_that_does_not_stream(scripted, server):
    parts = [{"type": "thinking", "text": "Hmm."}, {"type": "text", "text": "H\x00i"}]
    scripted.add(Raw(json.dumps({"choices": [{"message": {"content": parts}}]}, indent=2)))
    assert complete(server) == "Hi"


def test_sends_the_key_and_keeps_it_out_of_repr(scripted, server):
    scripted.add("OK")
    server = replace(server, api_key=f" {KEY}\n")
    assert check(server) == "OK"
    assert scripted.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in repr(server)


@pytest.mark.parametrize("key", ["", KEY])
def test_takes_nothing_from_the_environment(scripted, server, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{scripted.url}/elsewhere")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer ambient\nX-API-key: ambient")
    scripted.add("OK")
    complete(replace(server, api_key=key))
    headers = scripted.requests[0].headers
    assert "ambient" not in str(headers)
    assert headers.get("authorization") == (f"Bearer {key}" if key else None)


def test_threads_share_one_client(scripted, server):
    scripted.default = lambda request: request.body["messages"][-1]["content"]
    texts = [f"This is request number {number}" for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: complete(server, text), texts)) == texts
    assert connect(server) is connect(replace(server))


def test_adapts_to_refused_parameters_and_remembers(scripted, server):
    def strict(request):
        if "max_tokens" in request.body:
            return Error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.", "max_tokens")
        if "temperature" in request.body:
            return Error(400, "Only the default (1) value is supported.", "temperature")
        if request.body["messages"][0]["role"] == "system":
            return Error(400, "Unsupported value: 'messages[0].role' does not support 'system' with this model.")
        if request.body["stream"]:
            return Error(400, "Your organization must be verified to stream this model.", "stream")
        return "OK"

    scripted.default = strict
    assert complete(server) == complete(server) == "OK"
    assert len(scripted.requests) == 6
    assert scripted.requests[-1].body["max_completion_tokens"] == 50
    assert scripted.requests[-1].prompt == "Be brief.\n\nHello"


def test_goes_on_without_token_probabilities_where_they_are_forbidden(scripted, server):
    scripted.add(Error(403, "You are not allowed to request logprobs from this model"), "OK", "OK")
    prompt = Prompt("Be brief.", "Hello", 50, logprobs=True)
    assert [server.complete(prompt) for _ in range(2)] == ["OK", "OK"]
    assert ["logprobs" in request.body for request in scripted.requests] == [True, False, False]


def test_adapts_to_a_chat_template_without_a_system_role(scripted, server):
    scripted.add(Error(500, "System role not supported"), "OK")
    assert complete(server) == "OK"


def test_gives_up_on_a_refusal_that_no_parameter_cures_and_learns_nothing(scripted, server):
    scripted.default = Error(400, "Bad max_tokens")
    with pytest.raises(Problem, match="400: Bad max_tokens"):
        complete(server)
    assert len({json.dumps(request.body) for request in scripted.requests}) == len(scripted.requests) == 3
    scripted.add("OK")
    complete(server)
    assert scripted.requests[-1].body["max_tokens"] == 50


@pytest.mark.parametrize("spent", [Reply(reasoning="Let me see", finish="length"), Reply("<think>So", finish="length")])
def test_retries_with_room_when_reasoning_takes_every_token(scripted, server, spent):
    scripted.add(spent, Reply("OK", reasoning="Let me see."), spent)
    assert complete(server) == "OK"
    assert scripted.requests[1].body["max_tokens"] == 50 + 4096
    with pytest.raises(Problem, match="token limit"):
        complete(server)
    assert len(scripted.requests) == 3


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Error(401, f"Incorrect API key provided: {KEY}"), "API key"),
        (Error(403, "The API key lacks a permission."), "API key"),
        (Error(403, "Project `p` does not have access to model `test-model`", code="model_not_found"), "may not use"),
        (Error(403, "Country, region, or territory not supported"), "403: Country"),
        (Raw("<html>Forbidden</html>", 403), r"refused the request \(403\)"),
        (Error(429), "rate limit"),
        (Error(500, f"Crashed on {KEY}"), "500: Crashed on"),
        (Error(400, f"Unexpected {KEY[:8]}***{KEY[-4:]}"), "400"),
        (Raw("<html>Bad gateway</html>", 502), r"\(502\)"),
        (Raw("<html>Welcome</html>"), "OpenAI-compatible"),
        (Raw('{"message": "hello"}'), "OpenAI-compatible"),
        (Raw("", 307, {"Location": "/v1/chat/completions"}), "OpenAI-compatible"),
        (Raw('{"error": "Unexpected endpoint or method."}'), "OpenAI-compatible"),
        (Raw(": keep-alive\n\n"), "broke off"),
        (Raw("data: {broken\n\n"), "broke off"),
        (events({"error": {"message": "Out of memory"}}), "Out of memory"),
        (Reply("Half an ans", fault="close"), "broke off"),
        (Reply("Half an ans", fault="break"), "broke off"),
        (Reply("Half an ans", finish="content_filter"), "content filter"),
        (Reply(" \n", reasoning="Only thoughts."), "empty"),
        (Reply("Only thoughts.</think>"), "empty"),
    ],
)
def test_a_failure_names_its_cause_at_once_and_hides_the_key(scripted, server, reply, cause):
    scripted.add(reply)
    with pytest.raises(Problem, match=cause) as raised:
        complete(replace(server, api_key=KEY))
    assert KEY[:8] not in str(raised.value)
    assert len(scripted.requests) == 1


@pytest.mark.parametrize("reply", [Silence(), Reply("Half", fault="stall"), Reply("Half", fault="trickle")])
def test_silence_is_bounded(scripted, server, reply):
    scripted.add(reply)
    with pytest.raises(Problem, match="in time"):
        complete(replace(server, timeout=0.2))


@pytest.mark.parametrize(
    "reply",
    [
        Error(400, "Too long.", code="context_length_exceeded"),
        Error(400, "'max_tokens' is too large. This model's maximum context length is 2048 tokens."),
        Error(400, "the request exceeds the available context size, try increasing it"),
        Raw("<html>Too large</html>", 413),
        events({"error": "The model is loaded with context length of only 2048 tokens"}),
    ],
)
def test_recognises_a_full_context(scripted, server, reply):
    scripted.add(reply)
    with pytest.raises(ContextExceeded):
        complete(server)


def test_check_an_unreachable_server():
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        with pytest.raises(Problem, match="cannot be reached"):
            check(Server("test-model", f"http://127.0.0.1:{unlistening.getsockname()[1]}/v1"))


@pytest.mark.parametrize("reply", [Error(404, "model 'tset' not found"), Error(404, "Not Found")])
def test_check_lists_the_servers_models(scripted, server, reply):
    scripted.add(reply)
    scripted.models = ("small", "large")
    with pytest.raises(Problem, match=r"“tset”\. It lists: large, small"):
        check(replace(server, model="tset"))


@pytest.mark.parametrize("path", ["", "/", "/chat/completions"])
def test_check_suggests_the_address_that_works(scripted, server, path):
    with pytest.raises(Problem, match=f"Use {scripted.url}"):
        check(replace(server, base_url=scripted.url.removesuffix("/v1") + path))


def test_check_refuses_unusable_settings_without_a_request(scripted, server):
    for change, cause in [
        ({"model": " "}, "name"),
        ({"base_url": scripted.url.removeprefix("http://")}, "not a URL"),
        ({"base_url": "http://[broken/v1"}, "not a URL"),
        ({"api_key": "密钥"}, "characters"),
    ]:
        with pytest.raises(Problem, match=cause):
            check(replace(server, **change))
    assert not scripted.requests
