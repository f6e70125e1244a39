"""Whether a thumbs-down has been given its reason. A private search logs none, so the session keeps that."""

from django.http import HttpRequest

from feedback.models import Event, Signal
from search.models import Run

_KEY = "explained"
_REMEMBERED = 20  # runs


def remember_reason(request: HttpRequest, run: Run) -> None:
    if not run.learn:
        request.session[_KEY] = [*request.session.get(_KEY, []), str(run.pk)][-_REMEMBERED:]


def has_reason(request: HttpRequest, run: Run) -> bool:
    return str(run.pk) in request.session.get(_KEY, []) or Event.objects.filter(run=run, kind=Signal.COMPLAINT).exists()
