from django import template

from search.connectors.web import results

register = template.Library()
register.filter("asks_the_web", results.is_on)
