from django import template
from django.contrib.auth.models import User

from feedback.store import queries

register = template.Library()


@register.filter
def has_store_news(user: User) -> bool:
    """Whether the store has more for them than the starters that they have never touched."""
    return queries.has_used_store(user) or queries.visible_templates(user).filter(starter=None).exists()
