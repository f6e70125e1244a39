"""A run as a chat completion, whole or in chunks."""

import json
import time
import uuid
from collections.abc import Iterator
from typing import Any

from search.inference.chat.tokens import estimate
from search.models import Run
from search.runs.presentation import remarks
from search.runs.serialization import verified_fix
from search.runs.streaming import Event
from whetstone.integrations.answer_markdown import Writer
from whetstone.integrations.chat.errors import error_body

_DONE = ("", "[DONE]")


class CompletionWriter:
    """Called with the run each time it changes, it gives the new chunks. A reply to a chore has no run."""

    def __init__(self, model: str, question: str, origin: str, with_usage: bool) -> None:
        self._head = {"id": f"chatcmpl-{uuid.uuid4()}", "created": int(time.time()), "model": model}
        self._question, self._with_usage, self._writer = question, with_usage, Writer(origin)
        self._started = False

    def __call__(self, run: Run) -> Iterator[Event]:
        if run.status == Run.Status.FAILED:
            yield "", json.dumps(error_body(503, run.record.notices[-1].translated()))
            yield _DONE
        else:
            yield from self.chunks(self._writer.more(run), run)

    def whole(self, run: Run) -> dict[str, Any]:
        return self.completion(self._writer.more(run), run)

    def completion(self, text: str, run: Run | None = None) -> dict[str, Any]:
        message = {"role": "assistant", "content": text, "refusal": None, "annotations": self._annotations()}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}
        body = {"object": "chat.completion", "choices": [choice], "usage": self._usage(text)}
        return self._named(run) | body | self._about(run)

    def chunks(self, text: str, run: Run | None = None) -> Iterator[Event]:
        def chunk(delta: dict[str, Any] | None, finish: str | None = None, **more: Any) -> Event:
            choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
            return "", json.dumps(self._named(run) | {"object": "chat.completion.chunk", "choices": choices} | more)

        if not self._started:
            self._started = True
            yield chunk({"role": "assistant", "content": ""})
        if text:
            yield chunk({"content": text})
        if run is None or run.status == Run.Status.DONE:
            yield chunk({"annotations": self._annotations()}, "stop", **self._about(run))
            if self._with_usage:
                yield chunk(None, usage=self._usage(self._writer.text or text))
            yield _DONE

    def _named(self, run: Run | None) -> dict[str, Any]:
        return self._head | ({"id": f"chatcmpl-{run.pk}"} if run else {})

    def _about(self, run: Run | None) -> dict[str, Any]:
        """`citations` is where several front ends look for what `[n]` stands for."""
        if run is None:
            return {}
        about = {"run": str(run.pk), "url": self._writer.url_of(run), "abstained": run.record.abstained}
        about["confidence"] = remarks.confidence(run.record)
        if verified := verified_fix(run):
            about["verified"] = verified.as_json()
        return {"citations": list(self._writer.references), "whetstone": about}

    def _annotations(self) -> list[dict[str, Any]]:
        return [
            {
                "type": "url_citation",
                "url_citation": {
                    "start_index": cited.start,
                    "end_index": cited.end,
                    "title": cited.reference.title,
                    "url": cited.reference.url,
                    "content": cited.reference.quote.text,
                },
            }
            for cited in self._writer.cited
        ]

    def _usage(self, text: str) -> dict[str, int]:
        asked, said = estimate(self._question), estimate(text)
        return {"prompt_tokens": asked, "completion_tokens": said, "total_tokens": asked + said}
