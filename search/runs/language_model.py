"""Which language model is connected: the environment's, or else the one from the settings page."""

import json
import re

from django.conf import settings

from search import encryption
from search.inference.chat.client import Server
from search.models import LanguageModel


def from_environment() -> Server | None:
    if not settings.WHETSTONE_LLM_MODEL:
        return None
    return Server(
        settings.WHETSTONE_LLM_MODEL, settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY, settings.WHETSTONE_LLM_CONTEXT
    )


def saved() -> Server | None:
    """What the settings page shows. It lacks its credentials if they cannot be decrypted."""
    row = LanguageModel.objects.first()
    return (_decrypt(row) or Server(row.model, row.base_url, "", row.context_tokens)) if row else None


def connected() -> Server | None:
    if server := from_environment():
        return server
    row = LanguageModel.objects.first()
    return _decrypt(row) if row else None


def needs_key() -> bool:
    """Whether a saved model is out of use until its key is entered again, as after a restore on another machine."""
    return connected() is None and LanguageModel.objects.exists()


def connect(server: Server) -> None:
    address, credentials = _encrypt(server.base_url, server.api_key)
    fields = {"model": server.model, "base_url": address, "context_tokens": server.context_tokens}
    LanguageModel.objects.update_or_create(pk=1, defaults=fields | {"credentials": credentials})


def disconnect() -> None:
    LanguageModel.objects.all().delete()


def _encrypt(base_url: str, api_key: str) -> tuple[str, str]:
    """The address without its password or query, and the ciphertext of all that is secret, if anything is."""
    address = re.sub(r"//[^/]*@", "//", base_url).partition("?")[0]
    if address == base_url and not api_key:
        return address, ""
    return address, encryption.encrypt(json.dumps([base_url, api_key]))


def _decrypt(row: LanguageModel) -> Server | None:
    if not row.credentials:
        return Server(row.model, row.base_url, "", row.context_tokens)
    if (plaintext := encryption.decrypt(row.credentials)) is None:
        return None
    base_url, api_key = json.loads(plaintext)
    return Server(row.model, base_url, api_key, row.context_tokens)
