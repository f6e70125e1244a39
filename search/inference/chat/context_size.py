"""The context size that a server runs a model with, where it tells. Each kind of server does so in its own way."""

from collections.abc import Callable, Iterator
from typing import Any

from search.inference.chat.address import Address

Fetch = Callable[[str], Any]  # a URL's JSON, or None

UNTOLD = 4096  # Ollama's default on most machines, beyond which it cuts a prompt without saying so
_HOSTED = 16_384  # OpenAI and Azure do not tell, but their models have at least this
_SMALLEST = 512


def ask(address: Address, model: str, fetch: Fetch) -> int | None:
    if address.is_hosted_by_openai_or_azure:
        return _HOSTED
    sizes = _sizes(address, model, fetch)
    return next((size for size in sizes if isinstance(size, int) and size >= _SMALLEST), None)


def _sizes(address: Address, model: str, fetch: Fetch) -> Iterator[object]:
    listed = _entry(fetch(f"{address.url}/models"), "data", "id", model)
    yield from map(listed.get, ("max_model_len", "context_length", "context_window"))  # vLLM, OpenRouter, Groq
    match fetch(f"{address.root}/props"):  # llama.cpp
        case {"default_generation_settings": {"n_ctx": size}}:
            yield size
    # Ollama and LM Studio know it only while the model is loaded.
    yield _entry(fetch(f"{address.root}/api/ps"), "models", "name", model).get("context_length")
    yield _entry(fetch(f"{address.root}/api/v0/models"), "data", "id", model).get("loaded_context_length")


def _entry(reply: object, listing: str, key: str, model: str) -> dict[str, object]:
    entries = reply.get(listing) if isinstance(reply, dict) else None
    listed = (entry for entry in entries if isinstance(entry, dict)) if isinstance(entries, list) else ()
    return next((entry for entry in listed if entry.get(key) in (model, f"{model}:latest")), {})
