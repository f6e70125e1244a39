"""Which language model is connected: the environment's, or else the one from the settings page."""

from django.conf import settings

from search.llm.client import Server
from search.models import LanguageModel


def from_environment() -> Server | None:
    if not settings.WHETSTONE_LLM_MODEL:
        return None
    return Server(
        settings.WHETSTONE_LLM_MODEL, settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY, settings.WHETSTONE_LLM_CONTEXT
    )


def saved() -> Server | None:
    row = LanguageModel.objects.first()
    return Server(row.model, row.base_url, row.api_key, row.context_tokens) if row else None


def connected() -> Server | None:
    return from_environment() or saved()


def connect(server: Server) -> None:
    fields = {name: getattr(server, name) for name in ("model", "base_url", "api_key", "context_tokens")}
    LanguageModel.objects.update_or_create(pk=1, defaults=fields)


def disconnect() -> None:
    LanguageModel.objects.all().delete()
