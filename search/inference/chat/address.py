"""A chat server's address, from any of the forms in which its makers show it."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from search.messages import Problem
from search.messages import gettext_noop as _

OPENAI_URL = "https://api.openai.com/v1"
_AZURE_HOST = re.compile(r"\.(?:openai|cognitiveservices|services\.ai)\.azure\.(?:com|us|cn)\Z")


@dataclass(frozen=True)
class Address:
    url: str  # to which /chat/completions is added
    query: tuple[tuple[str, str], ...] = ()
    is_azure: bool = False

    @classmethod
    def parse(cls, typed: str) -> "Address":
        typed = typed.strip() or OPENAI_URL
        try:
            parts = urlsplit(typed)
            valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            valid = False
        if not valid or " " in typed or not typed.isprintable():
            raise Problem(
                _("The language model's address is not a URL. It should look like http://localhost:11434/v1.")
            )
        path, query = parts.path.rstrip("/").removesuffix("/chat/completions"), tuple(parse_qsl(parts.query))
        is_azure = bool(_AZURE_HOST.search(parts.hostname or "")) or "api-version" in dict(query)
        if is_azure and path in ("", "/openai"):  # a resource's endpoint, as the portal shows it
            path, query = "/openai/v1", ()
        return cls(f"{parts.scheme}://{parts.netloc}{path}", query, is_azure)

    @property
    def root(self) -> str:
        """Where a server has its own routes, beside OpenAI's."""
        return self.url.removesuffix("/v1")

    @property
    def is_hosted_by_openai_or_azure(self) -> bool:
        return self.is_azure or self.url == OPENAI_URL
