"""Every route of the site, with the names in it filled in."""

import io
import re
import warnings
from dataclasses import dataclass
from zipfile import ZipFile

from django.urls import get_resolver

_NAME = re.compile(r"([\w-]*)/?<(?:\w+:)?(\w+)>")
# The routes that are regular expressions.
_SAMPLES = {
    "^mcp/?$": "mcp",
    "^v1/": "v1/nothing",
    "admin/(?P<url>.*)$": "admin/nothing/",
}


@dataclass(frozen=True)
class Route:
    pattern: str
    methods: tuple[str, ...]

    @property
    def names(self):
        return [name for _, name in _NAME.findall(self.pattern)]

    def path(self, values):
        """A value is found by the word before its name, or else by the name. A new kind of name is a KeyError."""

        def filled(found):
            before, name = found.groups()
            value = values[f"{before}/{name}"] if f"{before}/{name}" in values else values[name]
            return found[0].partition("<")[0] + str(value)

        sample = "admin/auth/" if "<app_label>" in self.pattern else _SAMPLES.get(self.pattern)
        assert sample or not set("^$(") & set(self.pattern), f"Give a sample of {self.pattern}"
        return "/" + (sample or _NAME.sub(filled, self.pattern))


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
            continue
        kind = getattr(each.callback, "cls", None)  # an API view
        methods = [name for name in ("get", "post", "put", "patch", "delete") if hasattr(kind, name)]
        yield Route(prefix + str(each.pattern), tuple(methods) or ("get", "post"))


def is_inline(html):
    """Whether it holds a script or a style that the content security policy would block."""
    return bool(re.search(r"<style|<script(?![^>]*(src=|application/json))|<[^<>]*\s(style|on[a-z]+)=[\"']", html))


def said(response):
    """All that a response tells its reader."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "StreamingHttpResponse must consume")
        body = b"".join(response) if response.streaming else response.content
    if response.get("Content-Type") == "application/zip":
        archive = ZipFile(io.BytesIO(body))
        body = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return f"{response.headers}\n{body.decode(errors='replace')}"
