"""Watched folders, crawls, Git sources and web search."""

from search.http.addresses import Allowance
from search.messages import Problem
from whetstone.settings import base

WHETSTONE_FETCH_ALLOW = Allowance.parse(base.text("WHETSTONE_FETCH_ALLOW"))
WHETSTONE_SEARXNG_URL = base.text("WHETSTONE_SEARXNG_URL").rstrip("/").removesuffix("/search")
if WHETSTONE_SEARXNG_URL and not WHETSTONE_SEARXNG_URL.startswith(("http://", "https://")):
    raise Problem("WHETSTONE_SEARXNG_URL must start with http:// or https://.")
