"""One request through the SDK. Each gets a server of its own, so no process holds a session."""

import asyncio
import inspect
import json
import logging
from collections.abc import Callable, MutableMapping
from functools import cache
from importlib.metadata import version
from typing import Any

import pydantic
from asgiref.sync import sync_to_async
from django.http import HttpRequest, HttpResponse
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from rest_framework.settings import api_settings

from search.parsers import clean
from whetstone.integrations.chat.errors import first_error
from whetstone.integrations.mcp.tools import TOOLS, Result, Tool

log = logging.getLogger(__name__)

_INSTRUCTIONS = "Searches the user's own documents. ask and search cover all their collections unless you name some."


async def respond(request: HttpRequest, call: Callable[[Tool], Result]) -> HttpResponse:
    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_describe_tools())

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. Choose from: {', '.join(TOOLS)}.")
        return await sync_to_async(_outcome)(call, TOOLS[params.name], params.arguments or {})

    server = Server(
        "whetstone", version=_version(), instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )
    manager, response = StreamableHTTPSessionManager(server, json_response=True, stateless=True), HttpResponse()

    # As in any ASGI server, the body comes once and a further read waits: the SDK reads in a loop until a disconnect.
    incoming: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": request.body})

    async def send(message: MutableMapping[str, Any]) -> None:
        response.status_code = message.get("status", response.status_code)
        for name, value in message.get("headers", ()):
            response[name.decode()] = value.decode()
        response.write(message.get("body", b""))

    headers = [(name.lower().encode(), value.encode("latin-1", "replace")) for name, value in request.headers.items()]
    async with manager.run():
        scope = {"type": "http", "method": request.method, "path": request.path, "headers": headers}
        await manager.handle_request(scope, incoming.get, send)
    return response


@cache
def _version() -> str:
    return version("whetstone")


@cache
def _describe_tools() -> list[types.Tool]:
    return [
        types.Tool(
            name=name,
            description=inspect.getdoc(tool),
            input_schema={key: value for key, value in tool.model_json_schema().items() if key != "description"},
            annotations=types.ToolAnnotations(read_only_hint=tool.reads_only, destructive_hint=False),
        )
        for name, tool in TOOLS.items()
    ]


def _outcome(call: Callable[[Tool], Result], tool: type[Tool], arguments: dict[str, Any]) -> types.CallToolResult:
    """A refusal is a result too, so that the client's model can read it and try again."""
    try:
        result = call(tool.model_validate(arguments))
    except Exception as error:
        return types.CallToolResult(content=[types.TextContent(text=_error_message(error))], is_error=True)
    text = types.TextContent(text=json.dumps(result, ensure_ascii=False))
    return types.CallToolResult(content=[text], structured_content=result)


def _error_message(error: Exception) -> str:
    if isinstance(error, pydantic.ValidationError):
        faults = (f"{clean('.'.join(map(str, fault['loc'])))[:64]}: {fault['msg']}." for fault in error.errors()[:5])
        return " ".join(faults)
    if (refusal := api_settings.EXCEPTION_HANDLER(error, {})) is None:
        log.error("An MCP tool failed", exc_info=error)
        return "A fault on the server. Its log has more."
    field, message = first_error(refusal.data)
    return f"{field}: {message}" if field else str(message)
