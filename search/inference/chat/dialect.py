"""A server's dialect: the request parameters that it takes, learned from its errors."""

import re
from dataclasses import dataclass, replace
from typing import Any

from search.inference.chat.failures import ServerError
from search.inference.chat.model import Prompt

ROOM_TO_REASON = 4096  # tokens
_EFFORTS = ("none", "minimal", "low")  # each is the least that some of OpenAI's models take
_FORMATS = ("json_schema", "json_object")
# Their makers warn that these repeat themselves at temperature 0. Ollama ignores a model's own defaults on this route.
_SAMPLING = {
    r"qwen-?3|qwq": {"temperature": 0.7, "top_p": 0.8},
    r"deepseek-r1": {"temperature": 0.6, "top_p": 0.95},
    r"gpt-oss|gemini-3": {"temperature": 1.0},
}
_SYSTEM_ROLE = re.compile(
    r"system\W{0,3}(?:role|message|prompt|instruction)|role.{0,80}system|roles must alternate|"
    r"developer instruction"
)
_EFFORT = re.compile(r"reasoning|\bthink")
_FORMAT = re.compile(r"response_format|json_schema|json_object|structured output|grammar")


@dataclass(frozen=True)
class Dialect:
    limit: str = "max_tokens"  # first, because some servers silently ignore its successor; "" sends no limit
    sampling: bool = True
    system_role: bool = True
    stream: bool = True
    logprobs: bool = True
    efforts: tuple[str, ...] = _EFFORTS  # that it has not refused. The first is sent
    formats: tuple[str, ...] = _FORMATS  # likewise
    room_to_reason: int = 0  # added to the limit, once the model has been seen to reason all the same

    def request(self, model: str, prompt: Prompt) -> dict[str, Any]:
        messages = [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}]
        if not self.system_role:
            messages = [{"role": "user", "content": f"{prompt.system}\n\n{prompt.user}"}]
        request: dict[str, Any] = {"model": model, "messages": messages, "stream": self.stream}
        if self.limit:
            request[self.limit] = prompt.max_tokens + self.room_to_reason
        if self.sampling:
            advised = (values for family, values in _SAMPLING.items() if re.search(family, model, re.IGNORECASE))
            request |= next(advised, {"temperature": 0})
        if prompt.logprobs and self.logprobs:
            request["logprobs"] = True
        if self.efforts:
            request["reasoning_effort"] = self.efforts[0]
        if prompt.schema and self.formats:
            request["response_format"] = {"type": self.formats[0]}
            if self.formats[0] == "json_schema":
                request["response_format"]["json_schema"] = {"name": "reply", "strict": True, "schema": prompt.schema}
        return request

    def adapt_to(self, error: ServerError, prompt: Prompt) -> "Dialect | None":
        """The dialect to try next, if the refusal was of a parameter. Each step gives something up, so they end."""
        if error.status not in (400, 403, 422, 500) or error.too_long:
            return None
        said = f"{error.parameter} {error.summary}".lower()
        if self.system_role and _SYSTEM_ROLE.search(said):  # a chat template's exception comes as a 500
            return replace(self, system_role=False)
        if self.logprobs and "logprobs" in said:  # OpenAI forbids them, with a 403, for some models
            return replace(self, logprobs=False)
        if prompt.schema and self.formats and _FORMAT.search(said):
            return replace(self, formats=self.formats[1:])
        if error.status in (403, 500):
            return None
        if self.limit and re.search(r"max_(?:completion_)?tokens", said):
            return replace(self, limit="max_completion_tokens" if self.limit == "max_tokens" else "")
        if self.sampling and re.search("temperature|top_p", said):
            return replace(self, sampling=False)
        if self.efforts and _EFFORT.search(said):  # it may list the values that it does take
            return replace(self, efforts=tuple(one for one in self.efforts[1:] if re.search(rf"\b{one}\b", said)))
        if self.stream and re.search(r"\bstream", said):
            return replace(self, stream=False)
        return None
