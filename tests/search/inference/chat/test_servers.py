"""What today's servers take, tell and ask for."""

import json
from dataclasses import replace

import pytest

from search.inference.chat.address import Address
from search.inference.chat.model import Prompt
from search.inference.chat.server import check
from search.messages import Problem
from tests.search.inference.chat.scripted import Error, Raw, Reply

PROMPT = Prompt("Be brief.", "Hello", 50)
PLAN = replace(PROMPT, schema={"type": "object"}, optional=True)


def sent(scripted, name):
    return [request.body.get(name) for request in scripted.requests]


def test_qwen3_is_asked_not_to_think_and_keeps_its_token_limit_after_the_test(scripted, server):
    server, scripted.default = replace(server, model="qwen3:8b"), "OK"
    assert check(server) == server.complete(PROMPT) == "OK"
    wanted = {"reasoning_effort": "none", "temperature": 0.7, "top_p": 0.8, "max_tokens": 50}
    assert wanted.items() <= scripted.requests[1].body.items()


@pytest.mark.parametrize(
    ("message", "then"),
    [
        ("'reasoning_effort' does not support 'none'. Supported values are: 'minimal', 'low' and 'high'.", "minimal"),
        ("reasoning_effort: Input should be 'low', 'medium' or 'high'", "low"),
        ("Unrecognized request argument supplied: reasoning_effort", None),
        ('"llama3" does not support thinking', None),
    ],
)
def test_the_least_effort_that_a_server_takes_is_remembered(scripted, server, message, then):
    scripted.add(Error(400, message), "OK", "OK")
    assert server.complete(PROMPT) == server.complete(PROMPT) == "OK"
    assert sent(scripted, "reasoning_effort") == ["none", then, then]


def test_structured_output_is_given_up_step_by_step(scripted, server):
    scripted.add(Error(400, "response_format is unavailable"), Error(400, "Bad response_format"), "{}")
    assert server.complete(PLAN) == "{}"
    assert [asked and asked["type"] for asked in sent(scripted, "response_format")] == [
        "json_schema",
        "json_object",
        None,
    ]


def test_a_short_pause_is_waited_out_and_a_long_one_holds_for_later_calls(scripted, server):
    scripted.add(Raw("{}", 429, {"Retry-After": "1"}), "OK", Raw("{}", 503, {"Retry-After": "300"}))
    assert server.complete(PROMPT) == "OK"
    for _ in range(2):
        with pytest.raises(Problem, match=r"Try again in \d{3} seconds"):
            server.complete(PROMPT)
    assert len(scripted.requests) == 3


def test_a_refusal_gives_its_reason(scripted, server):
    scripted.add(Raw(json.dumps({"choices": [{"message": {"content": None, "refusal": "I cannot help with that."}}]})))
    with pytest.raises(Problem, match=r"declined to answer \(I cannot help with that\)"):
        server.complete(PROMPT)


def test_a_reply_may_outlast_the_time_out_while_it_goes_on(scripted, server):
    scripted.add(Reply(list("abcdefghijklmno"), pause=0.2), Reply("Half", fault="stall"))
    server = replace(server, timeout=2, plan_timeout=0.2)
    assert server.complete(PROMPT) == "abcdefghijklmno"
    with pytest.raises(Problem, match="in time"):
        server.complete(PLAN)


@pytest.mark.parametrize(
    ("pages", "tokens"),
    [
        (
            {
                "/v1/models": {
                    "data": [{"id": "other", "max_model_len": 999}, {"id": "test-model", "max_model_len": 9000}]
                }
            },
            9000,
        ),
        ({"/props": {"default_generation_settings": {"n_ctx": 9001}}}, 9001),
        ({"/api/ps": {"models": [{"name": "test-model:latest", "context_length": 9002}]}}, 9002),
        ({"/api/v0/models": {"data": [{"id": "test-model", "loaded_context_length": 9003}]}}, 9003),
        ({"/props": {"default_generation_settings": {"n_ctx": 0}}, "/api/ps": {"models": "none"}}, 4096),
    ],
)
def test_the_context_size_is_the_servers_unless_one_is_set(scripted, server, pages, tokens):
    scripted.pages = pages
    assert (server.context_tokens, replace(server, context=700).context_tokens) == (tokens, 700)


def test_a_server_is_asked_again_once_it_has_loaded_the_model(scripted, server):
    assert server.context_tokens == 4096
    scripted.pages = {"/api/ps": {"models": [{"name": "test-model", "context_length": 32768}]}}
    scripted.add("OK")
    assert (server.complete(PROMPT), server.context_tokens) == ("OK", 32768)


@pytest.mark.parametrize("path", ["", "/", "/openai", "/openai/v1/", "/openai/v1/chat/completions"])
def test_an_azure_endpoint_leads_to_its_openai_route(path):
    assert Address.parse(f"https://firm.openai.azure.com{path}").url == "https://firm.openai.azure.com/openai/v1"


def test_a_machine_that_is_only_hosted_at_azure_is_an_ordinary_server():
    assert not Address.parse("http://gpu.eastus.cloudapp.azure.com:8000/v1").is_azure


def test_a_target_with_an_api_version_keeps_it_and_gets_the_key_in_azures_header(scripted, server):
    scripted.add("OK")
    check(replace(server, base_url=f"{scripted.url}/chat/completions?api-version=2024-10-21", api_key="made-up"))
    (request,) = scripted.requests
    assert request.path == "/v1/chat/completions?api-version=2024-10-21"
    assert request.headers["api-key"] == "made-up" and "authorization" not in request.headers
