"""From a list of messages to a run. No state is kept: an answer's link to its own run comes back in the history."""

import re
from dataclasses import dataclass, replace
from typing import Any

from django.contrib.auth.models import User
from rest_framework.exceptions import ValidationError

from search import access, limits, plugins
from search.core.question import Turn
from search.models import Run
from search.pipeline.registry import Methods
from search.runs import actions, language_model
from search.runs.execution import TURNS_REMEMBERED
from search.runs.scope import Scope, collections_of, continuing
from whetstone.integrations.answer_markdown import RULE

_RUN = re.compile(r"/runs/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/")
_DEPTHS = {"none": "fast", "minimal": "fast", "low": "fast", "high": "deep", "xhigh": "deep"}
_LENGTHS = {"low": "short", "high": "long"}


@dataclass(frozen=True)
class Conversation:
    question: str
    earlier: list[tuple[str, str]]  # questions, each with the reply that it got
    instruction: str

    @classmethod
    def from_messages(cls, messages: list[dict[str, str]]) -> "Conversation":
        turns: list[tuple[str, str]] = []
        for message in messages:
            if message["role"] == "user":
                turns.append((message["content"], ""))
            elif message["role"] == "assistant" and turns and message["content"]:
                turns[-1] = turns[-1][0], message["content"]
        if not (turns and turns[-1][0]):
            raise ValidationError({"messages": ["The last message from the user must hold a question, as text."]})
        system = (message["content"] for message in messages if message["role"] in ("system", "developer"))
        return cls(turns[-1][0], [turn for turn in turns[:-1] if turn[0]], " ".join(" ".join(system).split()))

    def ask(self, user: User, scope: Scope, request: dict[str, Any]) -> tuple[Run, list[Turn]]:
        """The stored run, and the turns before it that no run stands for."""
        follows, told = self._history(user, scope)
        style = follows.style if follows else plugins.habits(user).style
        # Front ends send their own long prompts, and a quoted answer can follow no instruction at all.
        answerers = {Methods.named(collection.methods).answerer for collection in collections_of(scope)}
        writes = language_model.connected() and "auto" in answerers
        if writes and 0 < len(self.instruction) <= limits.NOTE_CHARS:
            style = replace(style, instruction=self.instruction)
        style = replace(style, length=_LENGTHS.get(request["verbosity"], style.length))  # type: ignore[arg-type]
        options = {"style": style, **(request["whetstone"] or {})}
        if options.get("depth", "auto") == "auto":
            options["depth"] = _DEPTHS.get(request["reasoning_effort"], "auto")
        return actions.ask(actions.Asker(user), scope, self.question, follows=follows, **options), told

    def _history(self, user: User, scope: Scope) -> tuple[Run | None, list[Turn]]:
        own, told = continuing(access.own_runs(user), scope), list[Turn]()
        for question, reply in reversed(self.earlier[-TURNS_REMEMBERED:]):
            if (named := _RUN.findall(reply)) and (run := own.filter(pk=named[-1]).first()):
                return run, told
            answer = reply.rpartition(RULE)[0] if named else reply
            question = " ".join(question.split())[: limits.QUESTION_CHARS]
            told.insert(0, Turn(question, question, answer[: limits.QUESTION_CHARS]))
        return None, told
