from typing import Any

from django import template

from search.runs import language_model
from whetstone.llama import pages

register = template.Library()


@register.simple_tag
def embedded_model() -> dict[str, Any]:
    return pages.card()


@register.simple_tag
def has_language_model() -> bool:
    return bool(language_model.connected())
