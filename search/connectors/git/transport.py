"""Git's smart HTTP protocol over `fetching`, so that the rules on private addresses hold for every request."""

import base64
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO, Any

import httpx
from dulwich.client import AbstractHttpGitClient

from search.http import fetching
from search.messages import Problem
from search.messages import gettext_noop as _

MOST_BYTES = 1024 << 20  # of a pack
MOST_SECONDS = 600
_REFS_BYTES, _REFS_SECONDS = 50 << 20, 60
_USER = "x-token-auth"  # Bitbucket asks for this name, and the other hosts take any


@dataclass
class _Response:
    """As much of urllib3's response as dulwich uses."""

    content_type: str
    redirect_location: str
    close: Callable[[], None]


class Client(AbstractHttpGitClient):
    def __init__(self, location: str, token: str) -> None:
        super().__init__(location, thin_packs=False)
        self._home, self._token = httpx.URL(location), token

    def _http_request(
        self,
        url: str,
        headers: dict[str, str] | None = None,
        data: bytes | Iterator[bytes] | None = None,
        raise_for_status: bool = True,
    ) -> tuple[Any, Callable[[int], bytes]]:
        body = data if isinstance(data, bytes) else b"".join(data or ())
        with ExitStack() as stack:
            spool = stack.enter_context(tempfile.TemporaryFile())
            reply = self._send(url, headers or {}, body, spool)
            spool.seek(0)
            moved = "" if reply.url == url else str(reply.url)
            return _Response(reply.headers["Content-Type"], moved, stack.pop_all().close), spool.read

    def _send(self, url: str, headers: dict[str, str], body: bytes, spool: IO[bytes]) -> fetching.Reply:
        if self._token and self._is_home(httpx.URL(url)):  # httpx drops the header at a redirect to another origin
            pair = self._token if ":" in self._token else f"{_USER}:{self._token}"
            headers = {**headers, "Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}
        most, seconds = (MOST_BYTES, MOST_SECONDS) if b"want " in body else (_REFS_BYTES, _REFS_SECONDS)
        reply = fetching.fetch(url, most=most, seconds=seconds, headers=headers, body=body, follow=not body, into=spool)
        if reply.status in (203, 401, 403):  # Azure DevOps sends its sign-in page with 203
            raise self._refusal(reply.url)
        if reply.status == 404:
            raise Problem(_("There is no repository at this address, or it needs a token that may read it."))
        if reply.status >= 300:
            raise reply.failure
        if not reply.headers.get("Content-Type", "").startswith("application/x-git-upload-pack-"):
            raise not_git()
        return reply

    def _is_home(self, url: httpx.URL) -> bool:
        return (
            url.host == self._home.host and url.port == self._home.port and url.scheme in (self._home.scheme, "https")
        )

    def _refusal(self, url: httpx.URL) -> Problem:
        if not self._token:
            return Problem(_("The repository is private or does not exist. Give a token that may read it."))
        if self._is_home(url):
            return Problem(_("The host refused the token. It may have expired, or may not read this repository."))
        return Problem(_("The address redirects to %(host)s, which is not sent the token."), host=url.netloc.decode())


def not_git() -> Problem:
    return Problem(_("The address does not answer as a Git repository. Give the one that you would clone."))
