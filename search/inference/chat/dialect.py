"""A server's dialect: the request parameters that it takes, learned from its errors."""

import re
from dataclasses import dataclass, replace
from typing import Any

from search.inference.chat.failures import ServerError
from search.inference.chat.model import Prompt

_SYSTEM_ROLE = re.compile(
    r"system\W{0,3}(?:role|message|prompt|instruction)|role.{0,80}system|roles must alternate|"
    r"developer instruction"
)


@dataclass(frozen=True)
class Dialect:
    limit: str = "max_tokens"  # first, because some servers silently ignore its successor; "" sends no limit
    temperature: bool = True
    system_role: bool = True
    stream: bool = True
    logprobs: bool = True

    def request(self, prompt: Prompt) -> dict[str, Any]:
        messages = [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}]
        if not self.system_role:
            messages = [{"role": "user", "content": f"{prompt.system}\n\n{prompt.user}"}]
        request: dict[str, Any] = {"messages": messages, "stream": self.stream}
        if self.limit:
            request[self.limit] = prompt.max_tokens
        if self.temperature:
            request["temperature"] = 0
        if prompt.logprobs and self.logprobs:
            request["logprobs"] = True
        return request

    def adapt_to(self, error: ServerError) -> "Dialect | None":
        """The dialect to try next, if the refusal was of a parameter. Each step gives something up, so they end."""
        if error.status not in (400, 403, 422, 500) or error.too_long:
            return None
        said = f"{error.parameter} {error.summary}".lower()
        if self.system_role and _SYSTEM_ROLE.search(said):  # a chat template's exception comes as a 500
            return replace(self, system_role=False)
        if self.logprobs and "logprobs" in said:  # OpenAI forbids them, with a 403, for some models
            return replace(self, logprobs=False)
        if error.status in (403, 500):
            return None
        if self.limit and re.search(r"max_(?:completion_)?tokens", said):
            return replace(self, limit="max_completion_tokens" if self.limit == "max_tokens" else "")
        if self.temperature and "temperature" in said:
            return replace(self, temperature=False)
        if self.stream and re.search(r"\bstream", said):
            return replace(self, stream=False)
        return None
