"""Errors of a chat server, classified and put in words that a reader can act on."""

import re
from dataclasses import dataclass

from search.messages import Problem
from search.messages import gettext_noop as _

_TOO_LONG = re.compile(
    r"context[ _-]?(?:length|size|window|limit)|maximum model length|too many (?:input )?tokens"
    r"|token count.{0,40}exceed|(?:prompt|input|messages?) (?:is |are )?too (?:long|large)|`inputs` tokens",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(
    r"model.{0,120}(?:not[ _]found|not exist|not available)|(?:unknown|invalid|no such)[ _]model|not a valid model",
    re.IGNORECASE,
)
_NO_ACCESS = re.compile(r"access to (?:the |this )?model", re.IGNORECASE)
_BAD_KEY = re.compile(r"api[ _-]?key", re.IGNORECASE)
_KEY_LIKE = re.compile(r"\b(?:sk|gsk|hf|org)[-_][\w*.-]{6,}|\S*\*{3}\S*|(?<=Bearer )\S+")


class ContextExceeded(Problem):
    def __init__(self) -> None:
        super().__init__(_("The request is too long for the language model. Check its context size in the settings."))


class UnknownModel(Problem):
    pass


class WrongAddress(Problem):
    def __init__(self) -> None:
        super().__init__(
            _("The language model's address does not answer as an OpenAI-compatible server. Most end in /v1: check it.")
        )


class CutShort(Problem):
    def __init__(self) -> None:
        super().__init__(_("The language model's reply broke off. Try again, or check the server's log."))


class OutOfTokens(Problem):
    def __init__(self) -> None:
        super().__init__(
            _(
                "The language model reached its token limit before it gave an answer. "
                "Raise its context size, or choose a model that reasons less."
            )
        )


class Refusal(Problem):
    def __init__(self, reason: str) -> None:
        super().__init__(_("The language model declined to answer (%(reason)s)."), reason=reason.rstrip(".。"))


class UnusablePlan(Problem):
    def __init__(self) -> None:
        super().__init__(_("The language model gave no usable search plan. A larger model may do better."))


@dataclass
class ServerError(Exception):
    """An error from the server, as an HTTP status or inside a stream. Its text may hold the key."""

    status: int
    text: str
    parameter: str = ""
    code: str = ""
    retry_after: float | None = None  # seconds

    @classmethod
    def from_body(cls, status: int, body: object) -> "ServerError":
        if isinstance(body, list) and body:
            body = body[0]
        if isinstance(body, dict) and body.get("error"):
            body = body["error"]
        if not isinstance(body, dict):
            return cls(status, str(body or ""))
        detail = body.get("message") or body.get("detail") or ""
        if isinstance(detail, list):  # a validator's report, which also echoes the request
            detail = "; ".join(f"{item.get('loc')} {item.get('msg')}" for item in detail if isinstance(item, dict))
        return cls(status, str(detail), str(body.get("param") or ""), str(body.get("code") or ""))

    @property
    def summary(self) -> str:
        return f"{self.code} {self.text[:2000]}"

    @property
    def too_long(self) -> bool:
        return self.status == 413 or (self.status != 429 and bool(_TOO_LONG.search(self.summary)))

    def as_problem(self, model: str, key: str) -> Problem:
        if self.status == 403 and (self.code == "model_not_found" or _NO_ACCESS.search(self.summary)):
            return UnknownModel(
                _("This account may not use the language model “%(model)s”. Choose another, or ask its provider."),
                model=model,
            )
        if self.status == 401 or (self.status in (400, 403) and _BAD_KEY.search(self.summary)):
            return Problem(_("The language model's server refused the API key. Check the key and its permissions."))
        if self.status == 429:
            return Problem(_("The language model's server is over its rate limit or quota. Try again later."))
        if self.too_long:
            return ContextExceeded()
        if _NO_MODEL.search(self.summary):
            return UnknownModel(_("The server has no language model called “%(model)s”. Check the name."), model=model)
        if self.status in (404, 405, 501) or 300 <= self.status < 400:
            return WrongAddress()
        detail = "" if self.text.lstrip().startswith("<") else without_key(self.text, key)
        detail = f"{self.status}: {detail}" if detail else str(self.status)
        if self.status >= 500:
            return Problem(
                _("The language model's server failed (%(detail)s). Try again, or check its log."), detail=detail
            )
        return Problem(
            _("The language model's server refused the request (%(detail)s). Check the model's settings."),
            detail=detail,
        )


def without_key(text: str, key: str) -> str:
    """A server's words, made short and safe to show."""
    text = _KEY_LIKE.sub("…", (text.replace(key, "…") if key else text)[:400])
    return "".join(filter(str.isprintable, " ".join(text.split())))[:200]
