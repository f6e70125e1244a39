"""Download from an address that a user gave: never a private one, and within limits of time and size.

It is asynchronous inside because only that gives one deadline for the whole exchange, however slowly bytes arrive.
"""

import asyncio
import io
import mimetypes
import re
import socket
import zlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from functools import cache
from ipaddress import ip_address
from pathlib import PurePosixPath
from typing import IO
from urllib.request import getproxies, proxy_bypass

import httpx
import webencodings
from django.conf import settings
from django.core.files.base import ContentFile

from search import parsers
from search.http.addresses import Allowance
from search.messages import Problem
from search.messages import gettext_noop as _

AGENT = "Whetstone"
MOST_REDIRECTS = 10
_CONNECT_SECONDS, _SILENT_SECONDS = 10, 30
_SUFFIX_OF_TYPE = {"application/xml": ".xml", "application/xhtml+xml": ".xhtml"}  # where systems' tables differ
_VAGUE = {".txt", ".zip", ".xml", ".json", ".doc", ".xls", ".ppt"}  # servers declare these for kindred formats too
_SERVER_SCRIPTS = {".php", ".pl"}  # such an address gives what the script writes
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body|!--)", re.IGNORECASE)
_tls = cache(httpx.create_ssl_context)
_resolvers = ThreadPoolExecutor(8)  # not the loop's own, which would be waited for after the deadline


@dataclass(frozen=True)
class Reply:
    url: httpx.URL
    status: int
    headers: httpx.Headers
    data: bytes = b""  # of a success only
    charset: str = ""  # the codec that its header declares
    location: str = ""  # of a redirect that was not followed

    @property
    def failure(self) -> Problem:
        return not_downloaded(f"{self.status} {httpx.codes.get_reason_phrase(self.status)}".strip())

    @property
    def filename(self) -> str:
        """The address's own name, with the suffix of the declared type unless that says less than its own."""
        name, own = PurePosixPath(self.url.path).name or self.url.host, parsers.suffix_of(self.url.path)
        media_type = self.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        declared = _SUFFIX_OF_TYPE.get(media_type) or mimetypes.guess_extension(media_type)
        is_telling = own in parsers.SUFFIXES - _SERVER_SCRIPTS
        if declared not in parsers.SUFFIXES:
            return f"{name}.html" if not is_telling and _WEB_PAGE.match(self.data) else name
        return name if own == declared or (is_telling and declared in _VAGUE) else f"{name}{declared}"

    @property
    def file(self) -> "ContentFile[bytes]":
        return ContentFile(self.data, self.filename)


def fetch(
    url: str,
    *,
    most: int,
    seconds: float,
    headers: Mapping[str, str] | None = None,
    form: Mapping[str, str] | None = None,
    body: bytes = b"",
    into: IO[bytes] | None = None,
    follow: bool = True,
    operators: bool = False,
) -> Reply:
    """Raises `Problem`, but not for a status. `most` is in bytes, both as sent and unpacked.

    A `form` or a `body` is posted. Given a file to write `into`, the reply's data goes there and is not kept in memory.

    An address that is the `operators` own choice may be private and may go through the environment's proxy. Other
    hosts that it redirects to are checked all the same.
    """

    async def exchange() -> Reply:
        guard = _Guard(settings.WHETSTONE_FETCH_ALLOW, httpx.URL(url) if operators else None)
        timeout = httpx.Timeout(_SILENT_SECONDS, connect=_CONNECT_SECONDS)
        sent = {"User-Agent": AGENT, "Accept-Encoding": "identity" if into else "gzip", **(headers or {})}
        async with asyncio.timeout(seconds), httpx.AsyncClient(transport=guard, timeout=timeout) as client:
            method = "POST" if form or body else "GET"
            request = client.build_request(method, url, headers=sent, data=form, content=body or None)
            for _hop in range(MOST_REDIRECTS + 1):
                async with aclosing(await client.send(request, stream=True)) as response:
                    if not (follow and response.next_request):
                        return await _read(response, most, into)
                    request = response.next_request
        raise Problem(_("The address redirects more than %(limit)s times."), limit=MOST_REDIRECTS)

    try:
        return asyncio.run(exchange())
    except (TimeoutError, httpx.TimeoutException):
        raise Problem(_("The address took too long to answer.")) from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        raise not_downloaded(str(error) or type(error).__name__) from None


def not_downloaded(cause: str) -> Problem:
    return Problem(_("The address could not be downloaded (%(cause)s)."), cause=parsers.clean(cause)[:200])


def unpacked(data: bytes, most: int) -> bytes:
    """Undo gzip, without ever holding more than the limit."""
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
    with suppress(zlib.error):
        plain = stream.decompress(data, most + 1)
        _check_size(len(plain), most)
        if stream.eof and not stream.unused_data.strip(b"\0\r\n"):
            return plain
    raise Problem(_("The reply is compressed in a way that cannot be read, or is cut short."))


async def _read(response: httpx.Response, most: int, into: IO[bytes] | None) -> Reply:
    location = str(response.next_request.url) if response.next_request else ""
    declared = webencodings.lookup(response.charset_encoding or "")  # as browsers do: "gb2312" stands for GBK
    charset = declared.codec_info.name if declared else ""
    reply = Reply(response.url, response.status_code, response.headers, b"", charset, location)
    if not response.is_success:
        return reply
    _check_size(int(response.headers.get("Content-Length", 0)), most)
    memory = io.BytesIO()
    file = into or memory
    async for piece in response.aiter_raw():
        file.write(piece)
        _check_size(file.tell(), most)
    data = memory.getvalue()
    is_packed = response.headers.get("Content-Encoding", "").lower() not in ("", "identity", "none", "utf-8")
    return replace(reply, data=unpacked(data, most) if is_packed and data else data)


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise Problem(_("The download is larger than the limit of %(limit)s MB."), limit=most >> 20)


@dataclass
class _Guard(httpx.AsyncBaseTransport):
    """Looks a host up once, and connects to the address that it checked. A second look-up could give another."""

    allowance: Allowance
    trusted: httpx.URL | None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url, host = request.url, request.url.raw_host.decode()
        if url.scheme not in ("http", "https") or not host or not 0 <= (url.port or 0) < 2**16:
            raise Problem(_("The url must start with http:// or https://."))
        if self.trusted and host == self.trusted.raw_host.decode():
            return await _connection(_proxy(url)).handle_async_request(request)
        if self.trusted and (proxy := _proxy(url)):
            with suppress(socket.gaierror):  # behind a proxy, only the proxy may know outside names
                await self._permitted(host)
            return await _connection(proxy).handle_async_request(request)

        async def send(address: str) -> httpx.Response:
            extensions = {**request.extensions, "sni_hostname": host}  # the certificate must still be the name's
            pinned = url.copy_with(host=address)
            return await _connection().handle_async_request(
                httpx.Request(
                    request.method, pinned, headers=request.headers, stream=request.stream, extensions=extensions
                )
            )

        *others, last = await self._permitted(host)
        for address in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await send(address)
        return await send(last)

    async def _permitted(self, host: str) -> list[str]:
        records = await asyncio.wrap_future(_resolvers.submit(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM))
        addresses = dict.fromkeys(str(record[4][0]) for record in records)
        if permitted := [address for address in addresses if self.allowance.permits(host, ip_address(address))]:
            return permitted
        raise Problem(
            _("%(host)s is a private address. An operator can allow it with WHETSTONE_FETCH_ALLOW."), host=host
        )


def _connection(proxy: str | None = None) -> httpx.AsyncHTTPTransport:
    """For one request. A kept connection could be reused for another name at the same address."""
    return httpx.AsyncHTTPTransport(verify=_tls(), proxy=proxy, limits=httpx.Limits(max_keepalive_connections=0))


def _proxy(url: httpx.URL) -> str | None:
    proxies = {} if proxy_bypass(url.netloc.decode()) else getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
