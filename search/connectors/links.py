"""The addresses in pages and sitemaps, and which of them belong to a site."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urljoin
from xml.parsers import expat

import httpx
from lxml import etree

from search import limits
from search.messages import Problem
from search.messages import gettext_noop as _
from search.parsers.limits import MAX_DEPTH, too_deep

MOST_LINKS = 50_000  # as many as a sitemap may have
_ASSET = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|css|woff2?|ttf|mp[34]|mov|webm|avi|wav|ogg"
    r"|zip|mbox|gz|tgz|bz2|xz|7z|rar|tar|whl|jar|exe|msi|dmg|iso|deb|rpm|apk|jsonl?|rss|atom|xml)$",
    re.IGNORECASE,
)
_HOST = re.compile(r"[\w.:-]+")
_TRACKING = (b"utm_", b"fbclid=", b"gclid=")


def normal(link: str, base: str = "") -> str:
    """One spelling for a web address, or nothing if it is none, has a password or is too long to name a document."""
    try:
        url = httpx.URL(urljoin(base, link.strip()))
        query = b"&".join(pair for pair in url.query.split(b"&") if pair and not pair.startswith(_TRACKING))
        path = url.raw_path.partition(b"?")[0]
        text = str(url.copy_with(raw_path=path + b"?" + query if query else path, fragment=None))
        is_web = url.scheme in ("http", "https") and _HOST.fullmatch(url.host) and 0 <= (url.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        return ""
    return text if is_web and not url.userinfo and len(text) <= limits.SOURCE_CHARS else ""


def is_sitemap(address: str) -> bool:
    return httpx.URL(address).path.lower().endswith((".xml", ".xml.gz"))


class Scope:
    """The start's host, with or without `www.` and TLS, from the start's folder down."""

    def __init__(self, start: str) -> None:
        url = httpx.URL(start)
        folder, _slash, last = url.path.rpartition("/")
        self._site = self._site_of(url)
        self._folder = f"{folder}/" if not last or re.search(r"\.[A-Za-z]\w{1,4}$", last) else f"{url.path}/"

    def hosts(self, address: str) -> bool:
        return bool(address) and self._site_of(httpx.URL(address)) == self._site

    def pages(self, addresses: Iterable[str], like: str) -> list[str]:
        """Those inside it, spelled with the scheme and host of an address that is known to work."""
        urls, model = (httpx.URL(address) for address in addresses if self.hosts(address)), httpx.URL(like)
        inside = (url for url in urls if f"{url.path}/".startswith(self._folder) and not _ASSET.search(url.path))
        spelled = dict.fromkeys(str(model.copy_with(raw_path=url.raw_path)) for url in inside)
        return [address for address in spelled if len(address) <= limits.SOURCE_CHARS]

    @staticmethod
    def _site_of(url: httpx.URL) -> tuple[str, int | None]:
        return url.host.removeprefix("www."), url.port


@dataclass
class Page:
    """A target for lxml's parser, which so builds no tree."""

    base: str = ""
    hrefs: dict[str, None] = field(default_factory=dict)
    robots: str = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        link = attributes.get("src" if tag in ("frame", "iframe") else "href", "")
        if tag == "base":
            self.base = self.base or link
        elif tag == "meta" and attributes.get("name", "").lower() in ("robots", "whetstone"):
            self.robots += "," + attributes.get("content", "")
        elif tag in ("a", "area", "frame", "iframe") and len(self.hrefs) < MOST_LINKS:
            self.hrefs["" if "nofollow" in attributes.get("rel", "").lower() else link.partition("#")[0]] = None

    def close(self) -> None:
        pass


def in_page(text: str, address: str) -> tuple[list[str], str]:
    """Its links, and what its tags tell robots."""
    page = Page()
    with suppress(etree.LxmlError):
        etree.fromstring(text.encode(), etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True))
    base = normal(page.base, address) or address
    return [normal(href, base) for href in page.hrefs if href], page.robots


def in_sitemap(data: bytes, address: str) -> tuple[list[str], list[str]]:
    """Its pages, and its further sitemaps. Raises `Problem`."""
    locations: dict[str, list[str]] = {"urlset/url/loc": [], "sitemapindex/sitemap/loc": []}
    path: list[str] = []
    pieces: list[str] = []
    broken = Problem(_("This is not a sitemap that can be read."))

    def enter(tag: str, _attributes: object) -> None:
        path.append(tag.rpartition(":")[2])
        pieces.clear()
        if path[0] not in ("urlset", "sitemapindex"):
            raise broken
        if len(path) > MAX_DEPTH:
            raise too_deep()

    def leave(_tag: str) -> None:
        if (listed := locations.get("/".join(path[:4]))) is not None:
            listed.append(normal("".join(pieces), address))
            if len(listed) > MOST_LINKS:
                raise broken
        path.pop()

    def refuse(*_details: object) -> None:
        raise broken

    if data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"http"):  # the protocol's plain form: an address a line
        return [normal(line) for line in data.decode("utf-8-sig", "replace").split(None, MOST_LINKS)], []
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.CharacterDataHandler, parser.EntityDeclHandler, parser.buffer_text = pieces.append, refuse, True
    try:
        parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, ValueError, LookupError):
        raise broken from None
    pages, sitemaps = locations.values()
    return pages, sitemaps
