"""The parts of a run's page that change while it runs. The page and its stream render the same templates."""

from collections.abc import Iterator, Mapping

from django.template.loader import render_to_string
from django.utils import translation

from search.models import Run
from search.pages.presenters.runs import Turn
from search.runs.actions import Asker
from search.runs.streaming import Event

REGIONS = ("receipt", "plan", "sources", "previews", "answer", "outcome")


class RegionEvents:
    """An event for each region that has changed, with its whole HTML: a stream that reconnects misses nothing."""

    def __init__(self, viewer: Asker, language: str | None, csrf_token: str) -> None:
        self._viewer, self._language, self._csrf_token = viewer, language, csrf_token
        self._sent: Mapping[str, str] = {}

    def __call__(self, run: Run) -> Iterator[Event]:
        with translation.override(self._language):
            context = {"turn": Turn(run, self._viewer), "user": self._viewer.user, "csrf_token": self._csrf_token}
            rendered = {name: render_to_string(f"run/_{name}.html", context) for name in REGIONS}
        yield from ((name, html) for name, html in rendered.items() if self._sent.get(name) != html)
        self._sent = rendered
        if run.status != Run.Status.RUNNING:
            yield "done", run.status
