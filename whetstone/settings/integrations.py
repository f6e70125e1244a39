"""Embeddings from an OpenAI-compatible server."""

from urllib.parse import urlsplit

from search.messages import Problem
from whetstone.settings.base import text

WHETSTONE_EMBEDDING_URL = text("WHETSTONE_EMBEDDING_URL").rstrip("/")
WHETSTONE_EMBEDDING_KEY = text("WHETSTONE_EMBEDDING_KEY")
WHETSTONE_EMBEDDING_MODELS = text("WHETSTONE_EMBEDDING_MODELS").replace(",", " ").split()


def _is_url(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and address.isprintable()
    except ValueError:
        return False


if (WHETSTONE_EMBEDDING_URL or WHETSTONE_EMBEDDING_MODELS) and not _is_url(WHETSTONE_EMBEDDING_URL):
    raise Problem("WHETSTONE_EMBEDDING_URL must be the server's address, such as http://localhost:11434/v1.")
if WHETSTONE_EMBEDDING_URL and not 0 < max(map(len, WHETSTONE_EMBEDDING_MODELS), default=0) <= 180:
    raise Problem("WHETSTONE_EMBEDDING_MODELS must list the models that collections may use, with commas between.")
if not (WHETSTONE_EMBEDDING_KEY.isascii() and WHETSTONE_EMBEDDING_KEY.isprintable()):
    raise Problem("WHETSTONE_EMBEDDING_KEY holds characters that no key has.")
