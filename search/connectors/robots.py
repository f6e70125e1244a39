"""A crawl's requests, as a site's robots.txt (RFC 9309) and the source's rate allow them."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx
from protego import Protego

from search.http import fetching
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers import clean
from search.text.retry_after import retry_after

MOST_BYTES = 50 << 20
SECONDS = 60
_ROBOTS_BYTES, _ROBOTS_READ = 5 << 20, 512 << 10
_LONGEST_WAIT, _LONGEST_PAUSE = 5, 600


class Later(Exception):
    """The next request is not allowed yet, and a worker is not kept waiting for so long."""


@dataclass
class PoliteClient:
    rate: int
    ready: float = 0  # by the clock, since another machine may take the next turn
    robots: dict[str, str] = field(default_factory=dict)  # the files' texts, by their addresses
    _parsed: dict[str, Protego] = field(default_factory=dict)

    def rules(self, address: str) -> Protego:
        """Raises `Problem` if the site cannot say what they are."""
        place = str(httpx.URL(address).join("/robots.txt"))
        if place not in self.robots:
            self._wait()
            reply = fetching.fetch(place, most=_ROBOTS_BYTES, seconds=SECONDS)
            if reply.status >= 500 or reply.status == 429:
                raise Problem(_("The site's robots.txt could not be read (%(status)s)."), status=reply.status)
            self.robots[place] = clean(reply.data[:_ROBOTS_READ].decode(errors="replace"))
            self._rest(self.rules(address))
        if place not in self._parsed:
            self._parsed[place] = Protego.parse(self.robots[place])
        return self._parsed[place]

    def get(self, address: str, headers: Mapping[str, str]) -> fetching.Reply:
        """A redirect is not followed: where it leads has to pass the same checks as a link."""
        rules, asked = self.rules(address), None
        self._wait()
        try:
            reply = fetching.fetch(address, most=MOST_BYTES, seconds=SECONDS, headers=headers, follow=False)
            asked = retry_after(reply.status, reply.headers)
            return reply
        finally:
            self._rest(rules, asked or 0)

    def _wait(self) -> None:
        if self.ready > time.time() + _LONGEST_WAIT:
            raise Later
        time.sleep(max(0, self.ready - time.time()))

    def _rest(self, rules: Protego, asked: float = 0) -> None:
        pause = max(60 / self.rate, asked, rules.crawl_delay(fetching.AGENT) or 0)
        self.ready = time.time() + min(pause, _LONGEST_PAUSE)
