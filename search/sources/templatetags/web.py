from django import template

from search.sources.web import results

register = template.Library()
register.filter("asks_the_web", results.is_on)
