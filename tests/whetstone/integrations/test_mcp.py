import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import httpx2
import jsonschema
from django.core.asgi import get_asgi_application
from django.test import Client as Browser
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client

from feedback.models import Event
from search.inference.chat.server import Server
from search.models import Run
from search.runs import language_model
from tests.feedback.driving import STAFF
from tests.search.inference.chat.scripted import ScriptedServer
from whetstone.accounts.actions import create_token


def session(token, act, mode="auto"):
    """Each call is a new connection, on a new application."""

    async def connected():
        transport, headers = httpx2.ASGITransport(get_asgi_application()), {"Authorization": f"Bearer {token}"}
        async with (
            httpx2.AsyncClient(transport=transport, headers=headers) as http,
            Client(streamable_http_client("http://localhost/mcp", http_client=http), mode=mode) as client,
        ):
            return await act(client)

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, connected()).result()


def call(token, tool, mode="auto", **arguments):
    result = session(token, lambda client: client.call_tool(tool, arguments), mode)
    if result.is_error:
        return result.content[0].text
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


def test_an_assistant_searches_asks_and_corrects(offices, token):
    tools = {tool.name: tool for tool in session(token, lambda client: client.list_tools()).tools}
    assert [name for name in tools if not tools[name].annotations.read_only_hint] == ["give_feedback"]
    for mode in ("auto", "legacy"):
        assert [each["slug"] for each in call(token, "list_collections", mode)["collections"]] == ["notes"]

    with ScriptedServer() as scripted:
        language_model.connect(Server("test-model", scripted.url))
        found = call(token, "search", "legacy", collection="notes", query=STAFF, limit=2, after="2022-01-01")
        assert [each["source"] for each in found["passages"]] == ["bergen"] and not scripted.requests
        language_model.disconnect()

    asked = call(token, "ask", collection="notes", question=STAFF)
    assert "It employs 55 people." in asked["answer"] and asked["url"] == f"http://localhost/runs/{asked['run']}/"
    followed = call(token, "ask", collection="notes", question="When did it open?", follows=asked["run"])
    assert "in 1998" in followed["answer"]

    arguments = {"run": asked["run"], "edits": [{"op": "exclude", "passage": asked["passages"][0]["passage"]}]}
    jsonschema.validate(arguments, tools["give_feedback"].input_schema)
    corrected = call(token, "give_feedback", **arguments)
    assert (
        "55 people" not in corrected["answer"] and str(Run.objects.get(pk=corrected["run"]).parent_id) == asked["run"]
    )
    assert call(token, "give_feedback", **arguments) == corrected and Event.objects.filter(kind="exclude").count() == 1
    undo = [{"op": "undo", "edit": corrected["edits"][0]["id"]}]
    assert "55 people" in call(token, "give_feedback", run=corrected["run"], edits=undo)["answer"]


def test_refusals_say_why(offices, owner, token, member, ask, settings):
    run, outsider = str(ask(offices, STAFF).pk), create_token(member("otto"))
    assert call(outsider, "list_collections") == {"collections": []}
    assert "no such collection" in call(outsider, "search", collection="notes", query=STAFF)
    assert "no such answer" in call(outsider, "give_feedback", run=run, edits=[{"op": "rate", "value": 1}])
    assert call(token, "give_feedback", run=run, edits=[{"op": "rate", "value": 3}]) == "edits.0.value: Give 1 or -1."
    assert call(token, "ask", collection="notes", question=" \0") == "question: Type a question."
    assert call(token, "search", collection="notes\0", query="x", lern=False).startswith("lern: ")
    settings.WHETSTONE_RATE_LIMIT = 1
    assert any("too many" in call(token, "ask", collection="notes", question=STAFF) for _ in range(2))

    browser, signed = Browser(), {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    browser.force_login(owner)
    ping = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}'
    for body, headers, status in [
        (ping, signed, 200),
        (ping, {}, 401),
        (ping, signed | {"Origin": "http://localhost:1"}, 403),
        ("{", signed, 400),
        ("[" * 99_999, signed, 400),
        (ping + " " * (1 << 20), signed, 413),
    ]:
        reply = browser.post("/mcp", body, "application/json", headers=headers)
        assert reply.status_code == status and "Mcp-Session-Id" not in reply
    assert browser.get("/mcp", headers=signed).status_code == 405


def test_a_request_to_listen_is_refused_and_the_site_goes_on(token, server):
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    headers = {
        "Authorization": f"Bearer {token}",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": "2026-07-28",
    }
    with httpx.Client(base_url=server, headers=headers, timeout=60, trust_env=False) as client:

        def post(method, **params):
            body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"_meta": envelope, **params}}
            return client.post("/mcp", json=body, headers={"Mcp-Method": method}).json()

        refusal = post("subscriptions/listen", notifications={"toolsListChanged": True})
        assert refusal["error"]["code"] == types.METHOD_NOT_FOUND
        assert not post("server/discover")["result"]["capabilities"]["tools"].get("listChanged")
        assert client.get("/healthz").status_code == 200


def test_the_site_starts_without_the_sdk():
    code = "import django, sys; django.setup(); import whetstone.urls; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
