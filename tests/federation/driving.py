"""Asking several collections through the API, chat and MCP."""

from search.models import Run

HOLIDAY = "How many days of paid holiday do staff get?"
BOTH = "How many people work in the Oslo office, and how many days of paid holiday do staff get?"


def ask_all(api, question, **fields):
    named = {} if "collections" in fields else {"collection": "@all"}
    reply = api.post("/api/v1/runs/", {"question": question, **named, **fields})
    assert reply.status_code == 201, reply.content
    return reply.json()


def chat(api, model, *messages, **fields):
    turns = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(messages)]
    return api.post("/v1/chat/completions", {"model": model, "messages": turns, **fields})


def tool(api, name, **arguments):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    result = api.post("/mcp", call, headers={"Accept": "application/json"}).json()["result"]
    return result.get("structuredContent") or result["content"][0]["text"]


def logged_in(question):
    """The collections that may learn from the question, or show it to their owners."""
    return set(Run.objects.filter(question=question, learn=True).values_list("collection__slug", flat=True))
