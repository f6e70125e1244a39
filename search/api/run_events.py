"""A run's events: `run`, `plan`, any `steps`, `evidence`, any `verified`, the answer's, and `done`.

The answer's are `draft`, `sentence` and `restart`.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from search.models import Run
from search.runs.serialization import as_json
from search.runs.streaming import Event


class EventStreamRenderer(BaseRenderer):
    """Lets a client ask for a stream. It renders only refusals; runs stream by themselves."""

    media_type = "text/event-stream"
    format = "sse"

    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Mapping[str, Any] | None = None
    ) -> str:
        return f"event: error\ndata: {json.dumps(data)}\n\n"


class StreamingView(APIView):
    """Some of its methods stream. The others succeed in JSON, whatever the client accepts."""

    renderer_classes = [JSONRenderer, EventStreamRenderer]

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        if response.status_code < 400:
            request.accepted_renderer, request.accepted_media_type = JSONRenderer(), JSONRenderer.media_type
        return super().finalize_response(request, response, *args, **kwargs)


class RunEvents:
    """Tells one client what is new each time the run changes."""

    def __init__(self) -> None:
        self._sent: dict[str, Any] = {}
        self._sentences: list[Any] = []
        self._draft = ""

    def __call__(self, run: Run) -> Iterator[Event]:
        return ((name, json.dumps(data)) for name, data in self._changes(run))

    def _changes(self, run: Run) -> Iterator[tuple[str, Any]]:
        whole, record = as_json(run), run.record
        stages = {
            "run": {"id": whole["id"], "session": whole["session"]},
            "plan": record.plan and whole["plan"],
            "evidence": None if record.evidence is None else whole["evidence"],
            "verified": whole["answer"]["verified"],
        }
        for name, data in stages.items():
            if data is not None and self._sent.get(name) != data:
                yield "steps" if name == "plan" and name in self._sent else name, data
                self._sent[name] = data
        sentences = whole["answer"]["sentences"]
        if sentences[: len(self._sentences)] != self._sentences:
            self._sentences = []
            yield "restart", {}
        for sentence in sentences[len(self._sentences) :]:
            yield "sentence", sentence
        if record.draft and record.draft != self._draft:
            yield "draft", {"text": record.draft}
        self._sentences, self._draft = sentences, record.draft
        if run.status != Run.Status.RUNNING:
            yield "done", whole
