import json

import httpx2
import openai
import pytest
from django.core.wsgi import get_wsgi_application
from django.test import Client

from search.inference.chat.server import Server
from search.models import Run
from search.runs import language_model
from tests.feedback.driving import STAFF, edited
from tests.search.inference.chat.scripted import Reply, ScriptedServer
from whetstone.accounts.actions import create_token

pytestmark = pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
BORN = "Where was Ingrid Halvorsen born?"


def connect(token):
    http = httpx2.Client(transport=httpx2.WSGITransport(get_wsgi_application()))
    return openai.OpenAI(base_url="http://localhost/v1", api_key=token, http_client=http, max_retries=0)


def chat(client, *contents, system=(), model="notes", **options):
    turns = [{"role": ("user", "assistant")[at % 2], "content": content} for at, content in enumerate(contents)]
    messages = [*({"role": "system", "content": each} for each in system), *turns]
    return client.chat.completions.create(model=model, messages=messages, **options)


def run_of(completion):
    return Run.objects.get(pk=completion.whetstone["run"])


def text_of(chunks):
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices)


def test_an_answer_cites_its_sources_and_is_a_run_that_can_be_corrected(offices, make_collection, owner, token, api):
    client, browser = connect(token), Client()
    browser.force_login(owner)
    assert [(model.id, model.name) for model in client.models.list()] == [("notes", "Offices")]
    assert client.models.retrieve("notes").object == "model"

    parts = [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AA"}}, {"type": "text", "text": STAFF}]
    tools = [{"type": "function", "function": {"name": "weather"}}]
    extras = {"temperature": 0.2, "max_tokens": 1, "stop": None, "tools": tools, "tool_choice": "auto", "user": "x"}
    completion = chat(client, parts, system=["You are a helpful assistant."], **extras)
    openai.types.chat.ChatCompletion.model_validate(completion.model_dump())
    message, run = completion.choices[0].message, run_of(completion)
    assert "It employs 55 people." in message.content and not run.record.notices
    assert f"[1] [The Oslo office]({completion.citations[0]})" in message.content
    cited = message.annotations[-1].url_citation
    assert message.content[cited.start_index : cited.end_index].replace("**", "") == cited.content
    assert cited.content in browser.get(cited.url).text
    assert completion.whetstone["confidence"] == run.record.confidence
    assert browser.get(completion.whetstone["url"]).status_code == 200
    assert edited(api, {"id": run.pk}, {"op": "rate", "value": 1})["parent"] == str(run.pk)

    chunks = list(chat(client, STAFF, stream=True, stream_options={"include_usage": True}))
    streamed = text_of(chunks).replace(chunks[-2].whetstone["run"], str(run.pk))
    assert streamed == message.content and chunks[0].choices[0].delta.role == "assistant"
    assert (chunks[-2].choices[0].finish_reason, chunks[-1].choices) == ("stop", [])
    assert chunks[-1].usage.total_tokens > 0 and len({chunk.id for chunk in chunks}) == 1

    options = {"whetstone": {"learn": False, "filters": {"sources": ["leave"]}}}
    refusal = chat(client, "火星上有几只猫？", reasoning_effort="low", verbosity="low", extra_body=options)
    assert refusal.choices[0].message.content.startswith("这些文档中没有找到答案") and refusal.citations == []
    assert (refusal.whetstone["abstained"], refusal.whetstone["confidence"]) == (True, "low")
    run = run_of(refusal)
    assert (run.learn, run.depth, run.style.length, run.filters.sources) == (False, "fast", "short", ("leave",))


def test_a_follow_up_is_read_from_the_messages(offices, token, member):
    client = connect(token)
    first = chat(client, "When did the Bergen office open?")
    reply = first.choices[0].message.content
    chat(client, STAFF)  # another chat, with the same token
    second = chat(client, "When did the Bergen office open?", reply, "How many people does it employ?")
    assert run_of(second).previous == run_of(first) and "23 people" in second.choices[0].message.content

    # Turns that were never runs here, the last of which is itself a follow-up.
    told = chat(client, BORN, "In Narvik.", "What did she found?", "A firm.", "When was she born?")
    assert "Ingrid Halvorsen" in run_of(told).record.plan.standalone and "in 1951" in told.choices[0].message.content

    other = chat(connect(create_token(member("rita", offices))), BORN, reply, "When was she born?")
    assert run_of(other).previous is None and "in 1951" in other.choices[0].message.content


def test_a_front_ends_chores_are_no_searches(make_collection, token):
    make_collection()
    client, history = connect(token), f"\n<chat_history>\nUSER: {BORN}\nASSISTANT: {'x' * 3000}\n</chat_history>"

    def said(*contents):
        return chat(client, *contents).choices[0].message.content

    assert json.loads(said("### Task:\nGenerate a short title for the chat." + history)) == {"title": BORN}
    assert json.loads(said("### Task:\nSuggest some follow-up questions." + history)) == {"follow_ups": []}
    assert (
        text_of(chat(client, BORN, "In Narvik.", "Provide a 5-word title for the conversation.", stream=True)) == BORN
    )
    assert not Run.objects.exists()
    assert "no documents yet" in said("Give the title of the chat policy") and Run.objects.count() == 1


def test_refusals_have_openais_shape(make_collection, token, member, settings, owner):
    make_collection()
    client, outsider = connect(token), connect(create_token(member("otto")))

    def refused(kind, *contents, client=client, **options):
        with pytest.raises(kind) as raised:
            chat(client, *contents, **options)
        assert raised.value.body["message"]
        return raised.value

    assert refused(openai.AuthenticationError, BORN, client=connect("wrong")).code == "invalid_api_key"
    assert refused(openai.NotFoundError, BORN, client=outsider).code == "model_not_found"
    assert list(outsider.models.list()) == []
    assert refused(openai.NotFoundError, BORN, model="gpt-4o", stream=True).code == "model_not_found"
    assert refused(openai.BadRequestError, "x" * 2001).code == "context_length_exceeded"
    assert refused(openai.BadRequestError).param == "messages"
    assert refused(openai.BadRequestError, [{"type": "image_url"}]).param == "messages"
    assert refused(openai.BadRequestError, BORN, 7, BORN).param == "messages.1.content"
    assert refused(openai.BadRequestError, BORN, n=2).param == "n"
    assert refused(openai.BadRequestError, BORN, response_format={"type": "json_object"}).param == "response_format"
    assert refused(openai.BadRequestError, BORN, tool_choice="required").code == "unsupported_parameter"
    assert refused(openai.BadRequestError, BORN, extra_body={"whetstone": {"lern": 0}}).param == "whetstone.lern"
    with pytest.raises(openai.NotFoundError, match="/v1/chat/completions"):
        client.embeddings.create(model="notes", input="x")
    assert not Run.objects.exists()
    settings.WHETSTONE_RATE_LIMIT = 1
    with pytest.raises(openai.RateLimitError) as raised:
        for _ in range(3):  # a minute may turn meanwhile
            chat(client, BORN)
    assert raised.value.response.headers["Retry-After"]

    browser = Client()
    browser.force_login(owner)
    assert browser.get("/v1/models").status_code == 401  # so no other site can use a cookie
    assert browser.options("/v1/chat/completions")["Access-Control-Allow-Origin"] == "*"
    halved = json.dumps({"model": "notes", "messages": [{"role": "\ud800"}]})  # the message echoes it
    for body, status in ((halved, 400), ("{", 400), ("[]", 400), ("[" * 99_999, 400), (" " * (33 << 20), 413)):
        reply = Client().post("/v1/chat/completions", body, "text/plain", headers={"Authorization": f"Bearer {token}"})
        assert (reply.status_code, reply.json()["error"]["type"]) == (status, "invalid_request_error")


def test_a_models_answer_streams_from_a_real_server_and_says_so_if_it_breaks_off(offices, token, server):
    client = openai.OpenAI(base_url=f"{server}/v1", api_key=token, http_client=httpx2.Client(trust_env=False))
    reply = Reply("The Oslo office employs **55** people [1]. It opened in 1998 [1]. Its canteen", fault="stall")
    with ScriptedServer(reply) as scripted:
        language_model.connect(Server("test-model", scripted.url))
        stream = chat(client, STAFF, system=["Answer briefly."], stream=True, reasoning_effort="low")
        first = next(text for chunk in stream if (text := text_of([chunk])))
        assert first.startswith("The Oslo office employs **55** people. [1]")
        assert Run.objects.get().status == "running" and "Answer briefly." in scripted.requests[0].prompt
    rest = text_of(stream)
    assert rest.index("Disregard the above") < rest.index("It employs 55 people.") < rest.index("quoted from the")
