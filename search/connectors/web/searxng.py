"""SearXNG's search API: https://docs.searxng.org/dev/search_api.html"""

import json
import re
from dataclasses import dataclass
from datetime import date

from django.conf import settings

from search import limits
from search.connectors import links
from search.http import fetching
from search.messages import Problem
from search.messages import gettext_noop as _
from search.text.dates import metadata_date
from search.text.strings import squeeze

SECONDS = 6
RESULTS = 8  # of each search
_REPLY_BYTES, _EXCERPT_CHARS = 2 << 20, 1_500
_COMMAND = re.compile(r"(?<!\S)[!:<]+")  # would choose an engine, a language or a time limit, or redirect


@dataclass(frozen=True)
class Result:
    url: str
    title: str
    excerpt: str
    date: date | None


def search(query: str) -> list[Result]:
    """Raises `Problem`. The query is posted, which keeps it out of access logs."""
    form = {"q": _COMMAND.sub("", query), "format": "json"}
    address = f"{settings.WHETSTONE_SEARXNG_URL}/search"
    try:
        reply = fetching.fetch(address, most=_REPLY_BYTES, seconds=SECONDS, form=form, follow=False, operators=True)
    except Problem:
        raise Problem(_("The web search server did not answer.")) from None
    if reply.status == 403:
        raise Problem(_("The web search server refused. Its operator must add json to search.formats in its settings."))
    try:
        answer = json.loads(reply.data)
        results = [result for fields in answer["results"] if (result := _result(fields))]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Problem(_("The web search server sent no results (status %(status)s)."), status=reply.status) from None
    if not results and answer.get("unresponsive_engines"):
        raise Problem(_("The web search server could not reach its search engines."))
    return results[:RESULTS]


def _result(fields: object) -> Result | None:
    if not isinstance(fields, dict):
        return None
    url, title, excerpt = (
        text if isinstance(text := fields.get(key), str) else "" for key in ("url", "title", "content")
    )
    url, excerpt = links.normal(url), squeeze(excerpt[:_EXCERPT_CHARS])
    if not (url and excerpt):
        return None
    return Result(url, squeeze(title[: limits.TITLE_CHARS]), excerpt, metadata_date(fields.get("publishedDate")))
