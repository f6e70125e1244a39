from django import template
from django.contrib.auth.models import User

from feedback.models import RemovalNotice
from feedback.store import queries, removals

register = template.Library()


@register.filter
def has_store_news(user: User) -> bool:
    """Whether the store has more for them than the starters that they have never touched."""
    return queries.has_used_store(user) or queries.visible_templates(user).filter(starter=None).exists()


@register.filter
def removal_notices(user: User) -> list[RemovalNotice]:
    return list(removals.notices(user))
