"""An OpenAI-compatible server on loopback that plays a queue of replies and records what it was asked.

with ScriptedServer("Paris is the capital [1].", Error(429)) as scripted:
    server = Server("test-model", scripted.url)
"""

import json
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal
from urllib.parse import urlsplit


@dataclass
class Reply:
    """A completion. A string is streamed seven characters at a time; a list gives the chunks."""

    content: str | Sequence[str] = ""
    reasoning: str = ""
    finish: str = "stop"
    # In place of the finish reason: close cleanly, break the connection, fall silent, or send comments for ever.
    fault: Literal["", "close", "break", "stall", "trickle"] = ""
    pause: float = 0  # seconds before each chunk

    def chunks(self):
        text = self.content
        return [text[at : at + 7] for at in range(0, len(text), 7)] if isinstance(text, str) else list(text)


@dataclass
class Error:
    status: int
    message: str = "Scripted failure"
    param: str | None = None
    code: str | None = None


@dataclass
class Raw:
    body: str | bytes
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Silence:
    """Accepts the request and never answers."""


@dataclass
class Request:
    path: str
    headers: dict[str, str]  # names in lower case
    body: dict

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])


class ScriptedServer:
    """Each reply is a string, a `Reply`, `Error`, `Raw` or `Silence`, or a function from the `Request` to one.

    `default` is played once the queue is empty. `requests` holds the chat requests, oldest first.
    """

    def __init__(self, *replies, default=None, models=("test-model",)):
        self.replies = deque(replies)
        self.default = Error(500, "No reply is scripted") if default is None else default
        self.models = models
        self.pages = {}  # the JSON that a GET gives, by path
        self.requests = []
        self.closing = threading.Event()

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def add(self, *replies):
        self.replies.extend(replies)

    def next_reply(self, request):
        self.requests.append(request)
        try:
            reply = self.replies.popleft()
        except IndexError:
            reply = self.default
        reply = reply(request) if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        models = {"object": "list", "data": [{"id": name, "object": "model"} for name in self.server.script.models]}
        page = ({"/v1/models": models} | self.server.script.pages).get(self.path)
        self._send(Raw(json.dumps(page)) if page else Raw("404 page not found", 404))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if urlsplit(self.path).path not in ("/v1/chat/completions", "/v1/embeddings"):
            return self._send(Raw("404 page not found", 404))
        headers = {name.lower(): value for name, value in self.headers.items()}
        match reply := self.server.script.next_reply(Request(self.path, headers, body)):
            case Silence():
                self.server.script.closing.wait()
                self.close_connection = True
            case Raw():
                self._send(reply)
            case Error(status, message, param, code):
                self._send(Raw(json.dumps({"error": {"message": message, "param": param, "code": code}}), status))
            case Reply() if body.get("stream"):
                self._stream(reply)
            case Reply():
                message = {"role": "assistant", "content": "".join(reply.chunks()), "reasoning": reply.reasoning}
                self._send(Raw(json.dumps({"choices": [{"message": message, "finish_reason": reply.finish}]})))

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"Connection": "close"}).items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, raw):
        body = raw.body if isinstance(raw.body, bytes) else raw.body.encode()
        self._start(raw.status, {"Content-Type": "application/json", "Content-Length": str(len(body))} | raw.headers)
        self.wfile.write(body)

    def _stream(self, reply):
        self._start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        self._delta({"role": "assistant", "content": None})
        if reply.reasoning:
            self._delta({"content": "", "reasoning": reply.reasoning})
        for chunk in reply.chunks():
            self.server.script.closing.wait(reply.pause)
            self._delta({"content": chunk})
        if not reply.fault:
            self._delta({}, reply.finish)
            self._write(f"data: {json.dumps({'choices': [], 'usage': {'total_tokens': 1}})}\n\ndata: [DONE]\n\n")
        while reply.fault in ("stall", "trickle") and not self.server.script.closing.wait(0.02):
            if reply.fault == "trickle":
                self._write(": still working\n\n")
        if reply.fault != "break":
            self._write("")

    def _delta(self, delta, finish=None):
        event = {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        self._write(f"data: {json.dumps(event, ensure_ascii=False)}\n\n")

    def _write(self, text):
        data = text.encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
