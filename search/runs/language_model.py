"""Which language model is connected: the environment's, or else the one from the settings page."""

import json
import re
from dataclasses import replace
from functools import partial

from django.conf import settings

from search import encryption, signals, table_cache
from search.inference.chat.server import Server
from search.models import LanguageModel

EMBEDDED_URL = "http://embedded.invalid/v1"  # stands for the server that Whetstone runs itself
EMBEDDED_CONTEXT = 8192


def server(model: str, base_url: str, api_key: str = "", context: int | None = None) -> Server:
    """With this installation's limits."""
    limited = Server(
        model,
        base_url,
        api_key,
        context,
        settings.WHETSTONE_LLM_TIMEOUT,
        settings.WHETSTONE_LLM_PLAN_TIMEOUT,
        settings.WHETSTONE_MAX_REQUESTS,
    )
    if base_url != EMBEDDED_URL:
        return limited
    start = partial(signals.embedded_model_wanted.send, None, name=model)
    # On a processor, a plan may have to wait for someone else's whole answer.
    return replace(limited, plan_timeout=limited.timeout, socket=str(settings.LLAMA_SOCKET), start=start)


def embedded(model: str) -> Server:
    return server(model, EMBEDDED_URL, context=EMBEDDED_CONTEXT)


def from_environment() -> Server | None:
    if not settings.WHETSTONE_LLM_MODEL:
        return None
    return server(
        settings.WHETSTONE_LLM_MODEL, settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY, settings.WHETSTONE_LLM_CONTEXT
    )


def saved() -> Server | None:
    """What the settings page shows. It lacks its credentials if they cannot be decrypted."""
    row = _row()
    return (_decrypt(row) or server(row.model, row.base_url, "", row.context_tokens)) if row else None


def connected() -> Server | None:
    if fixed := from_environment():
        return fixed
    row = _row()
    return _decrypt(row) if row else None


def needs_key() -> bool:
    """Whether a saved model is out of use until its key is entered again, as after a restore on another machine."""
    return connected() is None and LanguageModel.objects.exists()


def connect(chosen: Server) -> None:
    address, credentials = _encrypt(chosen.base_url, chosen.api_key)
    fields = {"model": chosen.model, "base_url": address, "context_tokens": chosen.context}
    LanguageModel.objects.update_or_create(pk=1, defaults=fields | {"credentials": credentials})


def disconnect() -> None:
    LanguageModel.objects.all().delete()


@table_cache.cached(LanguageModel)
def _row() -> LanguageModel | None:
    return LanguageModel.objects.first()


def _encrypt(base_url: str, api_key: str) -> tuple[str, str]:
    """The address without its password or query, and the ciphertext of all that is secret, if anything is."""
    address = re.sub(r"//[^/]*@", "//", base_url).partition("?")[0]
    if address == base_url and not api_key:
        return address, ""
    return address, encryption.encrypt(json.dumps([base_url, api_key]))


def _decrypt(row: LanguageModel) -> Server | None:
    if not row.credentials:
        return server(row.model, row.base_url, "", row.context_tokens)
    if (plaintext := encryption.decrypt(row.credentials)) is None:
        return None
    base_url, api_key = json.loads(plaintext)
    return server(row.model, base_url, api_key, row.context_tokens)
